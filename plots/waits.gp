# A run: each pod that waited, as a bar coloured by cause.
chart = 'waits'
load 'style.gp'

# The common causes have Okabe and Ito's colours. The rare ones differ from those in lightness.
colour(cause) = \
    cause eq 'Queued' ? 0xbbbbbb : cause eq 'Unschedulable' ? 0xd55e00 : cause eq 'AwaitingNode' ? 0x0072b2 : \
    cause eq 'AwaitingVictims' ? 0xcc79a7 : cause eq 'VolumeProvisioning' ? 0xf0e442 : \
    cause eq 'VolumeAttaching' ? 0x56b4e9 : cause eq 'MultiAttach' ? 0xe69f00 : cause eq 'AttachLimit' ? 0x661100 : \
    cause eq 'NodeUnreachable' ? 0x221166 : cause eq 'Starting' ? 0x009e73 : 0x000000

stats data index 'layout' \
    using (unit = strcol(1), longest = $2, pods = $3, rows = $4, causes = int($5), named = int($6)) nooutput
array cause_names[causes]
array cause_words[causes]
stats data index 'causes' using (i = int($0) + 1, cause_names[i] = strcol(1), cause_words[i] = strcol(2), 0) nooutput
letters = 9
if (named) { stats data index 'pods' using (letters = larger(letters, strlen(strcol(2)))) nooutput }

left = 24 + letters * letter
wide = width - left - (named ? 140 : 30)
top = 62 + 20 * ((causes + 5) / 6) + 4
tall = named ? 18 * rows + 6 : 400
height = top + tall + 56
eval begin
eval place

do for [i = 1:causes] {
    x = 12 + 148 * ((i - 1) % 6)
    y = 64 + 20 * ((i - 1) / 6)
    set object i rectangle from screen across(x), screen down(y - 6) to screen across(x + 16), screen down(y + 6) \
        fillcolor rgb colour(cause_names[i]) fillstyle solid noborder noclip
    set label 10 + i cause_words[i] at screen across(x + 22), screen down(y) textcolor rgb ink
}

set xrange [0:longest]
set xtics step(longest, 10)
set xlabel 'time since the pod began to wait (' . unit . ')' textcolor rgb ink
set grid xtics linestyle 100
set style fill solid noborder
if (named) {
    set yrange [rows - 0.3:-0.7]
    set ytics scale 0
    plot data index 'bars' using 2:1:2:3:($1 - 0.36):($1 + 0.36):(colour(strcol(4))) with boxxyerror linecolor rgb variable, \
         data index 'pods' using 3:1:4:yticlabels(2) with labels left offset 0.5, 0 textcolor rgb faint
} else {
    # A bar stands for `each` pods. Bars overlap a little, or the background would show between them.
    each = pods / rows
    set yrange [pods:0]
    set ylabel 'pods, longest wait first' textcolor rgb ink
    plot data index 'bars' using 2:($1 * each):2:3:($1 * each):($1 * each + each + pods / tall):(colour(strcol(4))) \
        with boxxyerror linecolor rgb variable
}
