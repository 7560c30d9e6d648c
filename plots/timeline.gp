# A run: pending pods, ready replicas and nodes over time, with the events marked.
chart = 'timeline'
load 'style.gp'

stats data index 'layout' using (unit = strcol(1), duration = $2, events = int($3), captions = int($4)) nooutput
array starts[events + 1]
array ends[events + 1]
array texts[events + 1]
if (events > 0) {
    stats data index 'events' using (i = int($0) + 1, starts[i] = $1, ends[i] = $2, texts[i] = strcol(3), 0) nooutput
}

array titles[3] = ['Pending pods', 'Replicas', 'Nodes']
array solid[3] = ['pendingPods', 'readyReplicas', 'readyNodes']
array dashed[3] = ['pendingPods', 'desiredReplicas', 'allNodes']
array dashed_titles[3] = ['', 'desired', 'all']
array peaks[3]
do for [p = 1:3] {
    stats data index solid[p] using 2 nooutput
    peaks[p] = larger(STATS_max, 1)
    stats data index dashed[p] using 2 nooutput
    peaks[p] = larger(STATS_max, peaks[p])
}

left = 70
wide = width - left - 30
tall = 110
pitch = tall + 54
first = 96
captions_top = first + 2 * pitch + tall + 72
height = captions_top + 18 * captions
eval begin

do for [i = 1:events] {
    set arrow i from starts[i], graph 0 to starts[i], graph 1 nohead dashtype '.' linecolor rgb ink front
    if (ends[i] > starts[i]) {
        set object i rectangle from starts[i], graph 0 to ends[i], graph 1 behind \
            fillcolor rgb '#f2f2f2' fillstyle solid noborder
    }
}
do for [i = 1:captions] {
    set label 10 + i sprintf('%d', i) at starts[i], graph 1 center offset 0, 0.45 font 'Arial Bold,12'
    set label 30 + i sprintf('%d', i) at screen across(left - 8), screen down(captions_top + 18 * i - 18) right \
        font 'Arial Bold,12'
    set label 50 + i texts[i] at screen across(left), screen down(captions_top + 18 * i - 18) textcolor rgb ink
}

set xrange [0:duration]
set xtics step(duration, 12)
set grid ytics linestyle 100
set multiplot
do for [p = 1:3] {
    top = first + (p - 1) * pitch
    eval place
    set label 3 titles[p] at screen across(12), screen down(top - (p == 1 ? 28 : 12)) font 'Arial Bold,13'
    set yrange [0:peaks[p] * 1.08]
    set ytics larger(1, step(peaks[p], 4))
    if (p == 3) { set xlabel 'time (' . unit . ')' textcolor rgb ink }
    if (p == 1) {
        plot data index solid[p] with steps linewidth 2 linecolor rgb colours[2]
    } else {
        set key at screen across(left + wide), screen down(top - 12) right center horizontal maxrows 1 \
            reverse Left samplen 2.5
        plot data index solid[p] with steps linewidth 2 linecolor rgb colours[1] title 'ready', \
             data index dashed[p] with steps linewidth 1.3 dashtype (6, 5) linecolor rgb ink title dashed_titles[p]
    }
    unset label
}
unset multiplot
