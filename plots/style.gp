# What every chart shares. A script sets `chart` to its name, and then loads this.
#
# NAME.gp draws NAME.tsv as NAME.svg. Names from a scenario stay in the data file. Keep it so in a changed script: never
# pass one to eval, system or a macro, where gnuplot would run what it holds.
data = chart . '.tsv'
set encoding utf8
set datafile separator tab

# Sizes are in pixels. A character is about `letter` wide.
width = 920
letter = 6.6
across(pixels) = pixels / real(width)
down(pixels) = 1 - pixels / real(height)
larger(a, b) = a > b ? a : b

# Okabe and Ito's colours, which colour-blind readers can tell apart. Lines differ in their points too.
array colours[8] = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#000000', '#777777']
array shapes[8] = [6, 4, 8, 12, 10, 14, 2, 1]
ink = '#333333'
faint = '#595959'

# A round step that gives an axis from 0 to `top` at most `most` of them.
decade(x) = 10.0 ** floor(log10(x))
round_up(x) = decade(x) * (x <= decade(x) ? 1 : x <= 2 * decade(x) ? 2 : x <= 5 * decade(x) ? 5 : 10)
step(top, most) = round_up(top / real(most))

stats data index 'heading' using (heading = strcol(1) . ': ' . strcol(2), subtitle = strcol(3), 0) nooutput

# The charts of a study have `panels`, each with a title and a range, and named `rows`.
read_panels = "\
    stats data index 'panels' using 2 nooutput; panels = STATS_records; \
    array titles[panels]; array least[panels]; array most[panels]; array tops[panels]; \
    stats data index 'panels' using (i = int($0) + 1, titles[i] = strcol(1), least[i] = $2, most[i] = $3, \
                                     tops[i] = $4 > 0 ? $4 : 1) nooutput; \
    stats data index 'rows' using 0 nooutput; rows = STATS_records; \
    array names[rows]; longest = 0; \
    stats data index 'rows' using (names[int($0) + 1] = strcol(1), longest = larger(longest, strlen(strcol(1)))) nooutput"

# A script evaluates this once it knows its `height`. In a multiplot, it unsets labels 1 and 2 after the first plot.
begin = "\
    set terminal svg size width, height font 'Arial,12' noenhanced background '#ffffff'; \
    set output chart . '.svg'; \
    set label 1 heading at screen across(12), screen down(18) font 'Arial Bold,15' textcolor rgb '#1a1a1a'; \
    set label 2 subtitle at screen across(12), screen down(39) textcolor rgb faint"

# Places the next plot, by `left`, `top`, `wide` and `tall`.
place = "\
    set lmargin at screen across(left); set rmargin at screen across(left + wide); \
    set tmargin at screen down(top); set bmargin at screen down(top + tall)"

set border 3 linecolor rgb '#888888'
set tics nomirror out scale 0.5 textcolor rgb ink
set xtics offset 0, 0.3
set format '%.10g'
set style line 100 linecolor rgb '#e0e0e0' linewidth 1
unset key
