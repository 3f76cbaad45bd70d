"""The page of a client that reads."""

from fedqa.report.templates.analyses import MACROS

_BODY = """\
{% extends "client" %}
{% block tiles %}
<div><b>{{ client.measures.EM.value | number }}</b><small>exact matches, of 100</small></div>
{% endblock %}
{% block setting %}
{% if has_history %}{{ client.history | history_sentence }}
{% else %}Each question was read alone, so there is no history to select from.{% endif %}
{% endblock %}
{% block answers %}
<nav>{% if on_confidence %}<a href="#confidence">Confidence</a>{% endif %}
{% if has_history %}<a href="#history">History</a>{% endif %}
{% if on_questions %}<a href="#questions">Kinds of question</a>{% endif %}
<a href="#dialogues">Dialogues</a></nav>

{% if on_confidence %}
<h2 id="confidence">Does the model know when it is right?</h2>
{% for section in on_confidence %}{{ show(section) }}{% endfor %}
{% endif %}

{% if has_history %}
<h2 id="history">What do its earlier answers do for it?</h2>
{% for section in on_history %}{{ show(section) }}{% endfor %}
{% if changes %}{{ show_changes(changes) }}{% endif %}
{% if lacking %}
<p>With the run's folder as DIR, <code>fedqa evaluate DIR --analyses</code> adds, without training:
{{ lacking | join("; ") }}.</p>
{% endif %}
{% endif %}

{% if on_questions %}
<h2 id="questions">Which questions does it get right?</h2>
<p class="note">Intervals take passages as the sample. A line with few questions is rough, and has no interval
if they share one passage or one score. EM: exact matches, of 100.</p>
{% for section in on_questions %}{{ show(section) }}{% endfor %}
{% endif %}

<h2 id="dialogues">Dialogues</h2>
<p class="note">Predicted answers are marked in the passage with their question's number, and are
coloured in the tables if their F1 is below 50.
{% if client.scored_turns and client.scored_turns < client.turns.test %}
An F1 in brackets does not count, because the gold answers disagree.
{% endif %}</p>
{% for pieces, turns in passages %}
<h3 id="passage-{{ turns[0].passage }}">Passage {{ loop.index }}</h3>
<p class="passage" dir="auto">
{%- for piece in pieces %}
{% if piece.marked %}<mark>{{ piece.text }}</mark>{% else %}{{ piece.text }}{% endif %}
{% if piece.ends %}<sup>{{ piece.ends | join(",") }}</sup>{% endif %}
{% endfor %}</p>
<div class="wide"><table>
<thead><tr><th></th><th class="text" style="width: 28%">Question</th>
<th class="text" style="width: 24%">Predicted</th><th class="text" style="width: 24%">Gold</th>
<th>F1</th><th>Conf.</th><th>Uncert.</th>{% if selects %}<th>History</th>{% endif %}</tr></thead>
<tbody>
{% for turn in turns %}
<tr{% if turn.turn == 1 and not loop.first %} class="opens"{% endif %}>
<td title="{{ turn.dialogue }}, turn {{ turn.turn }}">{{ loop.index }}</td>
<td class="text" dir="auto">{{ turn.question }}</td>
<td class="text{% if not turn.right %} wrong{% endif %}" dir="auto">
{{- answer(turn.answer) }}{% if turn.withheld %} <small>(withheld)</small>{% endif %}</td>
<td class="text" dir="auto">{{ gold(turn) }}</td>
<td>{{ ("%.0f" if turn.counted else "(%.0f)") | format(turn.f1) }}</td>
<td>{{ turn.confidence | number(".2f") }}</td><td>{{ turn.uncertainty | number(".2f") }}</td>
{% if selects %}<td>{{ "kept" if turn.kept else "left out" }}</td>{% endif %}
</tr>
{% endfor %}
</tbody>
</table></div>
{% endfor %}
{% endblock %}
"""

PAGE = MACROS + _BODY
