/* Webhooks change pods after their controller makes them. ksim runs none, but a live pod shows what they did. */
#include "input/manifests/families.h"

static const KsContainer *find_container(KsContainers containers, KsSym name)
{
    KS_EACH (container, containers)
        if (container->name == name)
            return container;
    return NULL;
}

/* Its newest pod that the present template made, or NULL. */
static const KsPodSpec *current_pod(const KsFamily *family)
{
    KsSym current = NULL;
    KS_EACH (revision, family->spec->revisions)
        if (revision->current)
            current = revision->name;
    for (guint i = family->pods->len; i--;) {
        const KsPodInput *pod = &((const KsPodRecord *)family->pods->pdata[i])->input;
        if (!pod->outdated && (family->spec->kind != KS_DEPLOYMENT || pod->revision == current))
            return pod->blueprint.spec;
    }
    return NULL;
}

static KsContainers injected_into(KsArena *arena, const KsPodSpec *pod, const KsPodSpec *template)
{
    g_autoptr(GArray) extra = g_array_new(false, false, sizeof(KsContainer));
    KS_EACH (container, template->containers)
        if (!find_container(pod->containers, container->name))
            return (KsContainers){0};
    KS_EACH (container, pod->containers)
        if (!find_container(template->containers, container->name))
            g_array_append_vals(extra, container, 1);
    return KS_INTERN_ARRAY(arena, KsContainers, extra);
}

static void inject(KsArena *arena, KsBlueprint *blueprint, KsContainers injected)
{
    KsPodSpec spec = *blueprint->spec;
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(KsContainer));
    KS_EACH (container, injected)
        if (container->role != KS_CONTAINER_REGULAR && !find_container(spec.containers, container->name))
            g_array_append_vals(all, container, 1);
    g_array_append_vals(all, spec.containers.items, spec.containers.count);
    KS_EACH (container, injected)
        if (container->role == KS_CONTAINER_REGULAR && !find_container(spec.containers, container->name))
            g_array_append_vals(all, container, 1);
    spec.containers = KS_INTERN_ARRAY(arena, KsContainers, all);
    blueprint->spec = KS_INTERN(arena, &spec);
}

/* Whether some container of the pod asks for what neither its template nor a LimitRange explains. */
static bool asks_otherwise(const KsImporter *importer, const KsPodSpec *pod, const KsPodSpec *template)
{
    KS_EACH (container, pod->containers) {
        const KsContainer *asked = find_container(template->containers, container->name);
        KS_EACH (request, asked ? container->requests : (KsQuantities){0}) {
            const KsQuantity *said = ks_quantities_find(asked->requests, request->name);
            said = said ? said : ks_quantities_find(asked->limits, request->name);
            if (said ? said->milli != request->milli : !importer->records[KS_KIND_LIMIT_RANGE]->len)
                return true;
        }
    }
    return false;
}

static KsContainers known_injection(const KsImported *cluster, const KsWorkloadSpec *spec)
{
    KS_EACH (injection, cluster->injections)
        if (injection->workload.name == spec->name && injection->workload.namespace == spec->namespace)
            return injection->containers;
    return (KsContainers){0};
}

void ks_adopt_injected(KsImporter *importer, KsFamily *family, GArray *injections)
{
    static const KsCaveat adopted = {KS_NOTE_INFERRED, "New pods get the containers injected into the live ones of",
                                     NULL};
    static const KsCaveat changed = {
        KS_NOTE_WARNING, "New pods ask for what their template says, which is not what the live ones ask for, in",
        "kubectl get limitranges -A -o json, or workloads.NAME.requests"};
    KsArena *arena = importer->reader.arena;
    KsWorkloadSpec *spec = family->spec;
    const KsPodSpec *pod = current_pod(family);
    if (pod && asks_otherwise(importer, pod, spec->blueprint.spec))
        ks_caveat(importer->caveats, &changed, spec->namespace, spec->name);
    KsInjection injection = {{spec->namespace, spec->name}, {0}};
    if (pod)
        injection.containers = injected_into(arena, pod, spec->blueprint.spec);
    else if (importer->cluster)
        injection.containers = known_injection(importer->cluster, spec);
    if (!injection.containers.count)
        return;
    inject(arena, &spec->blueprint, injection.containers);
    KS_EACH (revision, spec->revisions)
        inject(arena, (KsBlueprint *)&revision->blueprint, injection.containers);
    g_array_append_val(injections, injection);
    ks_caveat(importer->caveats, &adopted, spec->namespace, spec->name);
}
