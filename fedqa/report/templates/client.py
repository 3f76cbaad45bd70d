"""The page of one client."""

PAGE = """\
{% extends "frame" %}
{% block title %}FedQA: {{ client.name }}{% endblock %}
{% block body %}
{% set history = client.history | history_label %}
<p class="note">FedQA client · method: {{ client.method }} · round {{ client.round }} · {{ history }}</p>
<h1><bdi>{{ client.name }}</bdi> scores {{ client.f1 | number }} F1 on
{{ (client.scored_turns or client.turns.test) | counted("held-out question") }}.</h1>
{% if client.history == "gold" %}<p class="warning">These scores are unrealistic.</p>{% endif %}
<div class="tiles">
<div><b>{{ client.f1 | number }}</b><small>test F1
{%- if client.f1_interval %}, 95% interval {{ client.f1_interval | interval }}{% endif %}</small></div>
{% if client.round %}
<div><b>{{ client.f1 | gain(client.untrained_f1) | number("+.1f") }}</b><small>against the untrained model
{%- if client.gain_interval | change == "within noise" %}, within the noise{% endif %}</small></div>
{% endif %}
<div><b>{{ client.floor_f1 | number }}</b><small>F1 of always answering “unanswerable”</small></div>
<div><b>{{ client.em | number }}</b><small>exact matches, of 100</small></div>
</div>
<p>F1 measures the words that an answer shares with the correct one, from 0 to 100.
{% if not client.round %}The model is untrained.{% endif %}
{{ client.history | history_sentence }}
{% if selects %}It kept {{ client.kept | number(".0%") }} of them.{% endif %}</p>
<p class="note">This page quotes the client's data. The report of the run does not.</p>

{% for measure, axis, points in diagrams if points %}
{% if loop.first %}<h2>Does the model know when it is right?</h2>{% endif %}
<svg viewBox="-18 -7 126 124" role="img" aria-label="Reliability diagram of {{ measure }}">
<path d="M0 0V100H100" fill="none" stroke="#1c2530" stroke-width=".4"/>
<path d="M0 100L100 0" stroke="#77808a" stroke-width=".4" stroke-dasharray="2"/>
<g text-anchor="middle">
<text y="107">0</text><text x="100" y="107">1</text><text x="-7" y="2">1</text>
<text x="50" y="112">{{ measure | capitalize }}</text>
<text transform="translate(-9 50) rotate(-90)">{{ axis }}</text>
{% for point in points %}
<g transform="translate({{ (100 * point.predicted) | number }} {{ (100 - 100 * point.observed) | number }})">
<circle r="1.6" fill="#17508c"/><text y="-2.8" font-size="4.5">{{ point.turns }}</text></g>
{% endfor %}
</g>
</svg>
{% if loop.last %}
<p class="note">Each dot is a bin of answers, with their number; those of a calibrated model lie on the dashed
line. An answer is right if its F1 is at least 50.
ECE {{ client.ece | number(".2f") }}, UCE {{ client.uce | number(".2f") }}.</p>
{% endif %}
{% endfor %}

<h2>Dialogues</h2>
<p class="note">Predicted answers are marked in the passage with their question's number, and are
coloured in the tables if their F1 is below 50.
{% if client.scored_turns and client.scored_turns < client.turns.test %}
An F1 in brackets does not count, because the gold answers disagree.
{% endif %}</p>
{% for pieces, turns in passages %}
<h3>Passage {{ loop.index }}</h3>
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
<td class="text{% if turn.f1 < 50 %} wrong{% endif %}" dir="auto">
{%- if turn.answer %}{{ turn.answer }}{% else %}<i>unanswerable</i>{% endif %}</td>
<td class="text" dir="auto">
{%- for reference in turn.references | unique %}
<div>{% if reference %}{{ reference }}{% else %}<i>unanswerable</i>{% endif %}</div>
{% endfor %}</td>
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
