#include "autoscaler/cluster-autoscaler/moves.h"

#include "autoscaler/cluster-autoscaler/actuator.h"
#include "autoscaler/cluster-autoscaler/drainability.h"
#include "autoscaler/cluster-autoscaler/registry.h"
#include "autoscaler/cluster-autoscaler/snapshot.h"
#include "model/trial.h"

enum { MAX_BUDGETS = 8 };

typedef struct {
    KsPod *pod;
    KsCaNode *from, *to;
    bool promised; /* Else it is only a hint. */
} Move;

typedef struct {
    KsBudget *budget;
    int32_t allowed;    /* When it was last looked at. */
    GPtrArray *debtors; /* A node for each pod that would be disrupted. */
} Account;

struct KsCaMoves {
    GHashTable *by_pod;
    GPtrArray *accounts; /* By the budget's serial. */

    bool in_round;
    uint64_t round;
    KsTrial trial;
    uint32_t cursor;
    KsCaBits *closed;   /* The slots that are no destination. */
    GPtrArray *emptied; /* Nodes that have been simulated away in this round, and are yet to be hidden. */
    GPtrArray *applied; /* Nodes whose promises the present simulation has put in the snapshot. */
    GPtrArray *pods, *homes;
};

static void free_account(void *data)
{
    Account *account = data;
    g_ptr_array_unref(account->debtors);
    g_free(account);
}

KsCaMoves *ks_ca_moves_new(void)
{
    KsCaMoves *moves = g_new(KsCaMoves, 1);
    *moves = (KsCaMoves){.by_pod = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         .accounts = g_ptr_array_new_with_free_func(free_account),
                         .closed = ks_ca_bits_new(),
                         .emptied = g_ptr_array_new(),
                         .applied = g_ptr_array_new(),
                         .pods = g_ptr_array_new(),
                         .homes = g_ptr_array_new()};
    return moves;
}

void ks_ca_moves_free(KsCa *ca)
{
    for (unsigned i = 0; i < ca->records->len; i++) {
        KsCaNode *record = ca->records->pdata[i];
        if (!record)
            continue;
        g_clear_pointer(&record->outgoing, g_ptr_array_unref);
        g_clear_pointer(&record->incoming, g_ptr_array_unref);
        g_clear_pointer(&record->debits, g_ptr_array_unref);
    }
    KsCaMoves *moves = ca->moves;
    g_hash_table_unref(moves->by_pod);
    g_ptr_array_unref(moves->accounts);
    g_array_unref(moves->closed);
    g_ptr_array_unref(moves->emptied);
    g_ptr_array_unref(moves->applied);
    g_ptr_array_unref(moves->pods);
    g_ptr_array_unref(moves->homes);
    g_free(moves);
}

size_t ks_ca_moves_count(const KsCa *ca)
{
    return g_hash_table_size(ca->moves->by_pod);
}

static void append(GPtrArray **array, void *item)
{
    if (!*array)
        *array = g_ptr_array_new();
    g_ptr_array_add(*array, item);
}

static bool has_any(const GPtrArray *array)
{
    return array && array->len;
}

static Account *account_of(KsCa *ca, const KsBudget *budget)
{
    GPtrArray *accounts = ca->moves->accounts;
    while (accounts->len <= budget->serial) {
        Account *account = g_new(Account, 1);
        *account = (Account){ca->cluster->budgets->pdata[accounts->len], 0, g_ptr_array_new()};
        g_ptr_array_add(accounts, account);
    }
    return accounts->pdata[budget->serial];
}

void ks_ca_moves_check_budgets(KsCa *ca)
{
    KS_EACH_PTR (Account, account, ca->moves->accounts) {
        if (!account->debtors->len)
            continue;
        int32_t allowed = ks_budget_status(ca->cluster, account->budget).allowed;
        if (allowed < account->allowed && allowed < (int32_t)account->debtors->len)
            KS_EACH_PTR (KsCaNode, debtor, account->debtors)
                debtor->stale = true;
        account->allowed = allowed;
    }
}

static bool is_open(const KsCa *ca, const KsNode *node)
{
    if (!ks_node_exists(node))
        return false;
    const KsBlock *block = &ca->cluster->table.blocks[node->slot / KS_BLOCK];
    return block->present & ~block->cordoned & ks_slot_bit(node->slot);
}

void ks_ca_moves_check_destination(KsCa *ca, KsCaNode *destination)
{
    if (!has_any(destination->incoming))
        return;
    ks_ca_snapshot_open(ca);
    KsTrial trial = ks_trial_begin(ca->cluster);
    KS_EACH_PTR (Move, move, destination->incoming) {
        if (move->from->stale)
            continue;
        ks_trial_lift(ca->cluster, move->pod);
        if (is_open(ca, destination->node) && ks_scheduler_fits(ca->scheduler, move->pod, destination->node, NULL))
            ks_trial_place(ca->cluster, move->pod, destination->node);
        else
            move->from->stale = true;
    }
    ks_trial_undo(ca->cluster, trial);
}

static void cancel_debits(KsCaNode *source)
{
    if (!source->debits)
        return;
    KS_EACH_PTR (Account, account, source->debits)
        g_ptr_array_remove_fast(account->debtors, source);
    g_ptr_array_set_size(source->debits, 0);
}

static void take_back(Move *move)
{
    if (move->promised)
        g_ptr_array_remove(move->to->incoming, move);
    move->promised = false;
}

static void promise(Move *move, KsCaNode *to)
{
    take_back(move);
    move->to = to;
    move->promised = true;
    append(&to->incoming, move);
}

void ks_ca_moves_withdraw(KsCaNode *source)
{
    cancel_debits(source);
    if (source->outgoing)
        KS_EACH_PTR (Move, move, source->outgoing)
            take_back(move);
}

static void drop_hints(KsCa *ca, KsCaNode *source)
{
    if (!source->outgoing)
        return;
    unsigned kept = 0;
    KS_EACH_PTR (Move, move, source->outgoing) {
        if (move->promised)
            source->outgoing->pdata[kept++] = move;
        else
            g_hash_table_remove(ca->moves->by_pod, move->pod);
    }
    g_ptr_array_set_size(source->outgoing, (int)kept);
}

void ks_ca_moves_forget(KsCa *ca, KsCaNode *source)
{
    ks_ca_moves_withdraw(source);
    drop_hints(ca, source);
}

static void set_closed(KsCa *ca, const KsCaNode *record, bool closed)
{
    if (ks_node_exists(record->node))
        ks_ca_bits_set(ca->moves->closed, record->node->slot, closed);
}

static void begin_round(KsCa *ca)
{
    KsCaMoves *moves = ca->moves;
    if (moves->in_round)
        return;
    ks_ca_snapshot_open(ca);
    moves->in_round = true;
    moves->round++;
    moves->trial = ks_trial_begin(ca->cluster);
    g_array_set_size(moves->closed, 0);
    g_array_append_vals(moves->closed, ca->upcoming_slots->data, ca->upcoming_slots->len);
    KS_EACH_PTR (KsCaNode, record, ca->unneeded)
        set_closed(ca, record, !record->stale && record->unneeded_since != KS_NEVER);
    KS_EACH_PTR (KsCaDeletion, deletion, ca->deletions)
        set_closed(ca, deletion->record, true);
}

void ks_ca_moves_end_round(KsCa *ca)
{
    if (ca->moves->in_round)
        ks_trial_undo(ca->cluster, ca->moves->trial);
    ca->moves->in_round = false;
    g_ptr_array_set_size(ca->moves->emptied, 0);
}

/* Puts the pods that were promised room on the node there. Returns whether there were any to put. */
static bool apply_promises(KsCa *ca, KsCaNode *record)
{
    if (record->applied_round == ca->moves->round)
        return false;
    record->applied_round = ca->moves->round;
    if (!has_any(record->incoming))
        return false;
    g_ptr_array_add(ca->moves->applied, record);
    KS_EACH_PTR (Move, move, record->incoming) {
        ks_trial_lift(ca->cluster, move->pod);
        ks_trial_place(ca->cluster, move->pod, record->node);
    }
    return true;
}

/* Returns false, with nothing more debited, if a budget has nothing left. */
static bool debit(KsCa *ca, KsCaNode *source, const KsPod *pod, bool regardless)
{
    KsBudget *budgets[MAX_BUDGETS];
    size_t count = ks_budgets_covering(pod->template, budgets, MAX_BUDGETS);
    for (size_t i = 0; i < MIN(count, MAX_BUDGETS); i++) {
        Account *account = account_of(ca, budgets[i]);
        account->allowed = ks_budget_status(ca->cluster, budgets[i]).allowed;
        /* Only the debits of other nodes can block: one node may overdraw. Its own are the last. */
        unsigned others = account->debtors->len;
        while (others && account->debtors->pdata[others - 1] == source)
            others--;
        if (!regardless && account->allowed <= (int32_t)others)
            return false;
        source->risky |= account->allowed <= (int32_t)account->debtors->len;
        g_ptr_array_add(account->debtors, source);
        append(&source->debits, account);
    }
    return true;
}

/* Lists the pods that need a new home, unless one blocks. */
static bool list_pods(KsCa *ca, KsCaNode *source)
{
    g_ptr_array_set_size(ca->moves->pods, 0);
    KS_EACH_PTR (KsPod, pod, source->node->pods) {
        const Move *move = g_hash_table_lookup(ca->moves->by_pod, pod);
        if (!move || !move->promised) {
            KsCaDrainability verdict = ks_ca_drainability(ca, pod);
            if (verdict.fate == KS_CA_POD_IGNORED)
                continue;
            if (verdict.fate == KS_CA_POD_BLOCKS || !debit(ca, source, pod, verdict.fate == KS_CA_POD_MOVES_FREELY)) {
                source->obstacle = pod;
                source->blocking = verdict.rule ?: "NotEnoughPdb";
                return false;
            }
        }
        g_ptr_array_add(ca->moves->pods, pod);
    }
    return true;
}

static KsNode *find_home(KsCa *ca, KsPod *pod)
{
    KsCaMoves *moves = ca->moves;
    const Move *hint = g_hash_table_lookup(moves->by_pod, pod);
    KsNode *node = hint ? hint->to->node : NULL;
    if (node && is_open(ca, node) && !ks_ca_bits_has(moves->closed, node->slot)) {
        apply_promises(ca, hint->to);
        if (ks_scheduler_fits(ca->scheduler, pod, node, NULL))
            return node;
    }
    while ((node = ks_ca_find(ca, pod, &moves->cursor, NULL, moves->closed)) &&
           apply_promises(ca, ks_ca_node(ca, node)))
        moves->cursor = node->slot;
    return node;
}

/* Hiding a node is dear, and matters only as one domain fewer to spread over. */
static bool any_must_spread(const GPtrArray *pods)
{
    KS_EACH_PTR (KsPod, pod, pods)
        KS_EACH (spread, pod->template->spec->spreads)
            if (spread->hard)
                return true;
    return false;
}

static bool rehome_pods(KsCa *ca, KsCaNode *source, bool hide)
{
    KsCaMoves *moves = ca->moves;
    g_ptr_array_set_size(moves->homes, 0);
    KS_EACH_PTR (KsPod, pod, moves->pods)
        ks_trial_lift(ca->cluster, pod);
    if (hide)
        ks_trial_hide_node(ca->cluster, source->node);
    KS_EACH_PTR (KsPod, pod, moves->pods) {
        KsNode *home = find_home(ca, pod);
        if (!home) {
            source->obstacle = pod;
            return false;
        }
        ks_trial_place(ca->cluster, pod, home);
        g_ptr_array_add(moves->homes, ks_ca_node(ca, home));
    }
    return true;
}

static void record_moves(KsCa *ca, KsCaNode *source)
{
    KsCaMoves *moves = ca->moves;
    for (unsigned i = 0; i < moves->pods->len; i++) {
        KsPod *pod = moves->pods->pdata[i];
        Move *move = g_hash_table_lookup(moves->by_pod, pod);
        if (!move && ks_ca_snapshot_has_guest(ca, pod))
            continue;
        if (!move) {
            move = g_new(Move, 1);
            *move = (Move){.pod = pod, .from = source};
            g_hash_table_insert(moves->by_pod, pod, move);
            append(&source->outgoing, move);
        }
        promise(move, moves->homes->pdata[i]);
    }
}

/* The promises that a failed simulation came upon stay in the snapshot, so that the next need not put them there. */
static void undo_simulation(KsCa *ca, KsTrial trial)
{
    ks_trial_undo(ca->cluster, trial);
    for (unsigned i = 0, count = ca->moves->applied->len; i < count; i++) {
        KsCaNode *record = ca->moves->applied->pdata[i];
        record->applied_round = 0;
        apply_promises(ca, record);
    }
}

static bool move_pods(KsCa *ca, KsCaNode *source)
{
    KsCaMoves *moves = ca->moves;
    bool spreads = any_must_spread(moves->pods);
    if (spreads) {
        KS_EACH_PTR (KsCaNode, emptied, moves->emptied)
            ks_trial_hide_node(ca->cluster, emptied->node);
        g_ptr_array_set_size(moves->emptied, 0);
    }
    bool hide = spreads && ca->release.forgets_emptying_node;
    g_ptr_array_set_size(moves->applied, 0);
    KsTrial trial = ks_trial_begin(ca->cluster);
    set_closed(ca, source, true);
    if (!rehome_pods(ca, source, hide)) {
        undo_simulation(ca, trial);
        set_closed(ca, source, false);
        return false;
    }
    record_moves(ca, source);
    if (!hide && ca->release.forgets_emptied_nodes)
        g_ptr_array_add(moves->emptied, source);
    return true;
}

bool ks_ca_moves_simulate(KsCa *ca, KsCaNode *source)
{
    source->obstacle = NULL;
    source->blocking = NULL;
    source->risky = false;
    bool moved = true;
    if (source->empty && !has_any(source->incoming) && !ca->moves->in_round) {
        if (ca->release.forgets_emptied_nodes)
            g_ptr_array_add(ca->moves->emptied, source);
    } else {
        begin_round(ca);
        apply_promises(ca, source);
        moved = list_pods(ca, source) && move_pods(ca, source);
    }
    if (!moved)
        cancel_debits(source);
    drop_hints(ca, source);
    return moved;
}
