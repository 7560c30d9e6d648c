# A sweep of two or more paths: a heat map for each figure.
chart = 'heatmap'
load 'style.gp'
eval read_panels
stats data index 'layout' using (path = strcol(1), row_paths = strcol(2), steps = $3) nooutput

# From light to dark, so that it reads without colour too.
set palette defined (0 '#f7fbff', 1 '#c6dbef', 2 '#6baed6', 3 '#2171b5', 4 '#08306b')
set palette maxcolors 32

columns = 2
names_wide = 24 + longest * letter
wide = (width - names_wide) / columns - 90
tall = larger(rows * (rows > 10 ? 15 : 24), 72)
pitch = tall + 62
height = 84 + pitch * ((panels + columns - 1) / columns)
eval begin
set label 4 'Across: ' . path at screen across(12), screen down(58) textcolor rgb ink
set label 5 'Down: ' . row_paths at screen across(12), screen down(76) textcolor rgb ink
# A bitmap is far smaller than a shape for each cell, but some viewers blur it, which shows if the cells are few.
cells = rows * steps > 400 ? 'image' : 'image pixels'
numbered = wide / steps >= 36

words_for(x) = sprintf(x >= 100 ? '%.0f' : '%.3g', x)

set xrange [-0.5:steps - 0.5]
set yrange [rows - 0.5:-0.5]
set border 15
unset ytics
set multiplot
do for [p = 1:panels] {
    column = (p - 1) % columns
    left = names_wide + column * (wide + 90)
    top = 114 + pitch * ((p - 1) / columns)
    eval place
    set label 3 titles[p] at graph 0, screen down(top - 12) font 'Arial Bold,12'
    do for [r = 1:(column == 0 ? rows : 0)] {
        set label 10 + r names[r] at graph 0, first r - 1 right offset -1, 0 textcolor rgb ink
    }
    span = most[p] - least[p] > 1e-6 * most[p] ? most[p] - least[p] : larger(most[p], 1)
    set cbrange [least[p]:least[p] + span]
    set cbtics scale 0 (words_for(least[p]) least[p], words_for(least[p] + span) least[p] + span)
    set colorbox user origin screen across(left + wide + 8), screen down(top + tall) \
        size screen across(10), screen tall / real(height)
    block = sprintf('panel %d:', p)
    plot data index block using 1:2:3 with @cells, \
         data index 'ticks' using 1:(0):xticlabels(2) with points pointtype -1, \
         for [i = 1:numbered] data index block using 1:2:4:($3 - least[p] > 0.58 * span ? 0xffffff : 0) \
             with labels textcolor rgb variable font ',11'
    unset label
}
unset multiplot
