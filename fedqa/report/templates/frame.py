"""What all pages share. A page runs no script and loads nothing."""

FRAME = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{% block title %}{% endblock %}</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2530; background: #fff; max-width: 58rem;
       margin: 0 auto; padding: 2rem 1rem 4rem; overflow-wrap: break-word }
h1 { font-size: 1.8rem; line-height: 1.25; margin: .3rem 0 1.2rem }
h2 { font-size: 1.25rem; margin: 2.6rem 0 .5rem; padding-top: 1rem; border-top: 1px solid #d8dde3 }
h3 { font-size: 1rem; margin: 2.2rem 0 .4rem }
a { color: #17508c }
img { max-width: 100% }
figure { margin: 1rem 0 }
.note, figcaption, small { color: #56606b; font-size: .875rem }
.note { margin: .4rem 0 }
.warning { border-left: 4px solid #b4500a; background: #fdf3ea; padding: .6rem 1rem }
.tiles { display: flex; flex-wrap: wrap; gap: .75rem; margin: 1.2rem 0 }
.tiles div { flex: 1 1 9rem; background: #f2f5f8; border-radius: 6px; padding: .7rem 1rem }
.tiles small { display: block; line-height: 1.3 }
.tiles b { display: block; font-size: 1.6rem; line-height: 1.3 }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: .5rem 1.5rem }
dt { font-weight: 600 }
dd { margin: 0 }
.scroll { overflow: auto; max-height: 44rem }
.wide { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .35rem .55rem; text-align: right; vertical-align: top; white-space: nowrap;
         border-bottom: 1px solid #e6e9ec }
thead th { position: sticky; top: 0; background: #fff; border-bottom: 2px solid #1c2530 }
tfoot td { position: sticky; bottom: 0; background: #f2f5f8; font-weight: 600 }
.text { text-align: left; white-space: normal; overflow-wrap: anywhere; min-width: 6rem }
.passage { white-space: pre-wrap; background: #f7f8fa; border-radius: 6px; padding: .8rem 1rem;
           font-size: .925rem; max-height: 22rem; overflow-y: auto; margin: 0 0 .5rem }
mark { background: #dbe9f8; color: inherit; border-bottom: 2px solid #17508c }
sup { color: #17508c; font-weight: 700; line-height: 0 }
.opens td { border-top: 2px solid #b8c0c9 }
.compared th { white-space: normal; vertical-align: bottom }
.wrong { color: #a33a00 }
nav { display: flex; flex-wrap: wrap; gap: 0 1.5rem; margin-top: 1rem }
h3 + p { margin-top: 0 }
.charts { display: flex; flex-wrap: wrap; gap: 0 .5rem }
.charts figure { width: 14rem; margin: .5rem 0; text-align: center }
.charts figcaption { white-space: pre-line }
.beside { display: flex; gap: 2rem }
.beside figure { width: 17rem }
svg { display: block; font-size: 6.5px; fill: #1c2530; overflow: visible }
svg text { stroke: #fff; stroke-width: 1.2; paint-order: stroke }
.groups { margin-bottom: .8rem }
.groups td, .groups th { padding-block: .2rem; width: 11% }
.groups .text { width: 26% }
.groups .bar { width: 30%; min-width: 4rem; vertical-align: middle }
.bar div { height: .6rem; background: #e6e9ec }
.bar div div { background: #17508c }
@media (max-width: 34rem) { dl, .beside { display: block } dd { margin-bottom: .6rem } }
@media print { .scroll, .passage { max-height: none } }
</style>
</head>
<body>
{% block body %}{% endblock %}
</body>
</html>
"""

FIGURE = """\
{% macro plot(name, description) %}
<figure>
<img src="data:image/png;base64,{{ plots[name] }}" alt="{{ description }}">
<figcaption>{{ caller() }}</figcaption>
</figure>
{% endmacro %}
"""
