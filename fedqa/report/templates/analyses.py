"""How a client's page draws an analysis."""

MACROS = """\
{% macro points(chart, dots) %}
{% for dot in dots %}{{ chart.x.place(dot.x) }},{{ (100 - chart.y.place(dot.y)) | number }} {% endfor %}
{% endmacro %}

{% macro draw(chart) %}
<figure>
<svg viewBox="-24 -10 134 130" role="img" aria-label="{{ chart.y.label }} against {{ chart.x.label }}">
<g fill="none" stroke-width=".4"><path d="M0 0V100H100" stroke="#1c2530"/>
<polyline points="{{ points(chart, chart.guide) }}" stroke="#77808a" stroke-dasharray="2"/>
<polyline points="{{ points(chart, chart.line) }}" stroke="#17508c" stroke-width=".9"/></g>
<g text-anchor="middle">
{% for tick in chart.x.ticks %}
<text x="{{ chart.x.place(tick) }}" y="108">{{ tick | round(3) | number("g") }}</text>
{% endfor %}
{% for tick in chart.y.ticks %}
<text x="-3" y="{{ 102 - chart.y.place(tick) }}" text-anchor="end">{{ tick | number("g") }}</text>
{% endfor %}
<text x="50" y="117">{{ chart.x.label }}</text>
<text transform="translate(-18 50) rotate(-90)">{{ chart.y.label }}</text>
{% for dot in chart.dots %}
<g transform="translate({{ points(chart, [dot]) }})">
<circle r="1.7" fill="#17508c"/><text y="-3.2" font-size="5.5">{{ dot.label }}</text></g>
{% endfor %}
</g></svg><figcaption>{{ chart.caption }}</figcaption></figure>
{% endmacro %}

{% macro show(section) %}
{% set beside = section.charts | length == 1 %}
<section{% if beside %} class="beside"{% endif %}>
<div><h3>{{ section.title }}</h3><p>{{ section.text }}</p></div>
{% if section.charts %}
<div class="charts">{% for chart in section.charts %}{{ draw(chart) }}{% endfor %}</div>
{% endif %}
{% for head, groups in section.tables.items() if groups %}
<div class="wide"><table class="groups">
<thead><tr><th class="text">{{ head }}</th><th>Questions</th><th>F1</th><th></th><th>95% interval</th>
<th>EM</th></tr></thead>
<tbody>
{% for group in groups %}
<tr><td class="text" dir="auto">{{ group.label }}</td><td>{{ group.turns | number(",") }}</td>
<td><b>{{ group.f1 | number }}</b></td>
<td class="bar"><div><div style="width: {{ (group.f1 or 0) | number }}%"></div></div></td>
<td>{{ group.interval | interval }}</td><td>{{ group.em | number }}</td></tr>
{% endfor %}
</tbody>
</table></div>
{% endfor %}
{% if section.note %}<p class="note">{{ section.note }}</p>{% endif %}
</section>
{% endmacro %}

{% macro answer(text) %}{% if text %}{{ text }}{% else %}<i>unanswerable</i>{% endif %}{% endmacro %}

{% macro gold(turn) %}
{% for reference in turn.references | unique %}<div>{{ answer(reference) }}</div>{% endfor %}
{% endmacro %}

{% macro scored(turn) %}
<div{% if not turn.right %} class="wrong"{% endif %}>{{ answer(turn.answer) }}
<small>(F1&nbsp;{{ turn.f1 | number(".0f") }})</small></div>
{% endmacro %}

{% macro show_changes(changes) %}
<h3>Where selection changed the next answer</h3>
<p>{{ changes.text }}{% if changes.examples %} These changed F1 most, in each direction.{% endif %}</p>
{% if changes.examples %}
<div class="wide"><table class="compared">
<thead><tr><th class="text">Earlier question, and its rejected answer</th><th class="text">Next question</th>
<th class="text">With selection</th><th class="text">With every answer kept</th><th class="text">Gold</th>
</tr></thead>
<tbody>
{% for change in changes.examples %}
<tr{% if loop.changed(change.gain > 0) %} class="opens"{% endif %}>
<td class="text" dir="auto">{{ change.rejected.question }}{{ scored(change.rejected) }}</td>
<td class="text" dir="auto">
<a href="#passage-{{ change.selected.passage }}">{{ change.selected.question }}</a></td>
<td class="text" dir="auto">{{ scored(change.selected) }}</td>
<td class="text" dir="auto">{{ scored(change.unselected) }}</td>
<td class="text" dir="auto">{{ gold(change.selected) }}</td></tr>
{% endfor %}
</tbody>
</table></div>
{% endif %}
{% endmacro %}
"""
