"""The page of a client whose questions stand alone, with no passage."""

from fedqa.report.templates.analyses import MACROS

_BODY = """\
{% extends "client" %}
{% block answers %}
{% set system, untrained = client.system, client.round and client.untrained_score is not none %}
<h2 id="scores">Scores</h2>
<div class="wide"><table>
<thead><tr><th class="text"></th>
{%- for label in client.measures %}<th>{{ label | capital }}</th>{% endfor %}</tr></thead>
<tbody>
{% for name, part in {"This model": "value", "Untrained": "untrained", system.floor: "floor"}.items()
   if untrained or part != "untrained" %}
<tr><td class="text">{{ name }}</td>
{%- for measure in client.measures.values() %}<td>{{ measure[part] | number }}</td>{% endfor %}</tr>
{% endfor %}
</tbody>
</table></div>
{% if client.notes %}
<h3>Further figures</h3>
<table>
{% for label, value in client.notes.items() %}
<tr><td class="text">{{ label | capital }}</td><td>{{ value | figure }}</td></tr>
{% endfor %}
</table>
{% endif %}

{% if calibration %}
<h2 id="confidence">Does the model know when it is right?</h2>
{{ show(calibration) }}
{% endif %}

<h2 id="questions">Test questions</h2>
<p class="note">Wrong answers are coloured.
{% if client.questions < client.turns.test %}A score in brackets is left out of the means.{% endif %}</p>
<div class="wide"><table>
<thead><tr><th></th><th class="text" style="width: 26%">Question</th>
<th class="text" style="width: 30%">Answer</th><th class="text" style="width: 30%">Gold</th>
<th>{{ system.label | capital }}</th><th>Conf.</th></tr></thead>
<tbody>
{# A wrong answer in first place has a P@1 or an accuracy of 0. #}
{% for row in rows %}
<tr><td title="{{ row.dialogue }}">{{ loop.index }}</td><td class="text" dir="auto">{{ row.question }}</td>
<td class="text{% for key in system.scores if not row[key] %}{{ " wrong" if loop.first }}{% endfor %}"
 dir="auto">
{{- row.answer }}{% if row.none_of_these %} <small>(withheld: none of these)</small>{% endif %}</td>
<td class="text" dir="auto">
{%- for reference in row.references | unique %}<div>{{ reference }}</div>
{%- else %}<i>none</i>{% endfor %}</td>
<td>{{ ("%.0f" if row.counted else "(%.0f)") | format(row[system.key]) }}</td>
<td>{{ row.confidence | number(".2f") }}</td></tr>
{% endfor %}
</tbody>
</table></div>
{% endblock %}
"""

PAGE = MACROS + _BODY
