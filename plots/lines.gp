# A sweep: a panel for each figure, with its mean as a line and its interval as a band.
chart = 'lines'
load 'style.gp'
eval read_panels
stats data index 'layout' using (path = strcol(1), row_paths = strcol(2), steps = $3) nooutput

columns = 3
wide = width / columns - 82
tall = 140
pitch = tall + 62
key_wide = 44 + longest * letter
key_columns = int((width - 24) / key_wide)
first = rows > 1 ? 114 + 19 * ((rows + key_columns - 1) / key_columns) : 88
height = first + pitch * ((panels + columns - 1) / columns)
eval begin

set label 4 'Across: ' . path at screen 0.5, screen down(height - 18) center textcolor rgb ink
if (rows > 1) {
    set label 5 'A line for each ' . row_paths . ':' at screen across(12), screen down(64) textcolor rgb ink
    do for [r = 1:rows] {
        set label 10 + r names[r] offset 1.2, -0.25 textcolor rgb ink \
            at screen across(20 + key_wide * ((r - 1) % key_columns)), screen down(84 + 19 * ((r - 1) / key_columns)) \
            point pointtype shapes[r] linewidth 2 linecolor rgb colours[r]
    }
}

set xrange [-0.04:1.04]
set grid ytics linestyle 100
set style fill transparent solid 0.22 noborder
block(p, r) = sprintf('panel %d row %d:', p, r)
set multiplot
do for [p = 1:panels] {
    left = 62 + ((p - 1) % columns) * (wide + 80)
    top = first + pitch * ((p - 1) / columns)
    eval place
    set label 3 titles[p] at graph 0, screen down(top - 14) font 'Arial Bold,12'
    set yrange [0:tops[p] * 1.06]
    set ytics step(tops[p], most[p] > 0 ? 5 : 1)
    plot data index 'ticks' using 1:(0):xticlabels(2) with points pointtype -1, \
         for [r = 1:rows] data index block(p, r) using 1:3:4 with filledcurves linecolor rgb colours[r], \
         for [r = 1:rows] data index block(p, r) using 1:2 with linespoints linewidth 1.6 linecolor rgb colours[r] \
             pointtype shapes[r] pointsize 0.7 pointinterval ceil(steps / 16.0)
    unset label
}
unset multiplot
