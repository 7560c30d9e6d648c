# A comparison: a panel for each figure, with each policy's mean and its interval.
chart = 'figures'
load 'style.gp'
eval read_panels

names_wide = 24 + longest * letter
columns = names_wide > 180 ? 2 : 3
wide = (width - names_wide) / columns - 70
tall = 20 * rows + 6
pitch = tall + 66
height = 58 + pitch * ((panels + columns - 1) / columns)
eval begin

set yrange [rows - 0.4:-0.6]
set grid xtics linestyle 100
set style fill solid noborder
set errorbars 0.8
set multiplot
do for [p = 1:panels] {
    column = (p - 1) % columns
    left = names_wide + column * (wide + 70)
    top = 86 + pitch * ((p - 1) / columns)
    eval place
    set label 3 titles[p] at graph 0, screen down(top - 12) font 'Arial Bold,12'
    set xrange [0:tops[p] * 1.02]
    set xtics step(tops[p], most[p] == 0 ? 1 : tops[p] >= 1e4 || tops[p] < 0.05 ? 3 : 5)
    unset ytics
    do for [r = 1:(column == 0 ? rows : 0)] {
        set label 10 + r names[r] at graph 0, first r - 1 right offset -1, 0 textcolor rgb ink
    }
    block = sprintf('panel %d:', p)
    plot data index block using 2:1:(0):2:($1 - 0.33):($1 + 0.33) with boxxyerror linecolor rgb '#8fc3e6', \
         data index block using ($4 > $3 ? $2 : NaN):1:3:4 with xerrorbars pointtype -1 linewidth 1.3 linecolor rgb ink, \
         data index block using 4:1:5 with labels left offset 0.5, 0 textcolor rgb ink
    unset label
}
unset multiplot
