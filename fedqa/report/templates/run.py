"""The page of a run."""

PAGE = """\
{% extends "frame" %}
{% block title %}FedQA: {{ headline }}{% endblock %}
{% block body %}
{% from "figure" import plot with context %}
{% set history = run.task | history_suffix(run.history) %}
{% set trained = run.best_round > 0 and run.macro_untrained_score is not none %}
<p class="note">FedQA run · {{ run.clients | length | counted("client") }} · method: {{ run.method }}
· {{ run.history | history_label if run.reads else "task: " ~ run.task }}</p>
<h1>{{ headline }}</h1>
{% if run.reads and run.history == "gold" %}
<p class="warning">These scores are unrealistic. {{ run.history | history_sentence }}</p>
{% endif %}
<div class="tiles">
<div><b>{{ run.macro_score | number }}</b><small>test {{ system.label }}{{ history }}</small></div>
{% if trained %}
<div><b>{{ run.macro_score | gain(run.macro_untrained_score) | number("+.1f") }}</b>
<small>against the untrained model
{%- if run.macro_gain_interval | change == "within noise" %}, within the noise{% endif %}</small></div>
{% endif %}
{% if not run.reads %}
<div><b>{{ run.macro_floor_score | number }}</b><small>{{ system.floor | uncapital }}</small></div>
{% endif %}
<div><b>{{ run.traffic | size if run.traffic else "none" }}</b><small>traffic of training</small></div>
{% if run.target.value is not none %}
<div><b>{{ "not reached" if run.target.round is none else "round %d" % run.target.round }}</b>
<small>target of {{ run.target.value | number("g") }}
{%- if run.target.bytes %}, reached for {{ run.target.bytes | size }}{% endif %}</small></div>
{% endif %}
</div>
<dl>
{% for topic, paragraph in findings.items() %}
<dt>{{ topic }}</dt><dd>{{ paragraph }}</dd>
{% endfor %}
{% if precision %}
<dt>Precision</dt><dd>{{ precision }} {{ system.label | capital }} includes the withheld answers.</dd>
{% endif %}
</dl>

<h2>Each client</h2>
<p>Each client is tested with its own model on {{ system.unit }}s that it did not train on.
{% if links %}Its name leads to its {{ "dialogues" if run.reads else "answers" }}.{% endif %}</p>
{% call plot("clients", "Test %s of each client, as in the table below" % system.label) %}
Lines are 95% intervals. The floor is the score of {{ system.floor | uncapital }}.
{% endcall %}
<div class="scroll"><table>
<thead><tr><th class="text">Client</th><th>{{ system.label | capital }}</th><th>95% interval</th>
<th>Floor</th>
{% if trained %}<th>Untrained</th><th>Gain</th><th>95% interval</th><th class="text">Verdict</th>{% endif %}
</tr></thead>
<tbody>
{% for name, client in run.clients.items() %}
<tr><td class="text" dir="auto">
{%- if name in links %}<a href="{{ links[name] }}">{{ name }}</a>{% else %}{{ name }}{% endif %}</td>
<td><b>{{ client.score | number }}</b></td><td>{{ client.score_interval | interval }}</td>
<td>{{ client.floor_score | number }}</td>
{% if trained %}
<td>{{ client.untrained_score | number }}</td>
<td>{{ client.score | gain(client.untrained_score) | number("+.1f") }}</td>
<td>{{ client.gain_interval | interval("+.1f") }}</td>
<td class="text">{{ client.gain_interval | change or "–" }}</td>
{% endif %}
</tr>
{% endfor %}
</tbody>
<tfoot><tr><td class="text">Mean</td><td>{{ run.macro_score | number }}</td>
<td>{{ run.macro_score_interval | interval }}</td><td>{{ run.macro_floor_score | number }}</td>
{% if trained %}
<td>{{ run.macro_untrained_score | number }}</td>
<td>{{ run.macro_score | gain(run.macro_untrained_score) | number("+.1f") }}</td>
<td>{{ run.macro_gain_interval | interval("+.1f") }}</td>
<td class="text">{{ run.macro_gain_interval | change or "–" }}</td>
{% endif %}
</tr></tfoot>
</table></div>
<p class="note">Test scores{{ history }}. A dash marks what was not measured.
{% if trained %}A gain is within the noise when its interval holds 0.{% endif %}</p>

{% if "rounds" in plots %}
<h2>Progress{% if "bytes" in plots %} and its cost{% endif %}</h2>
{% call plot("rounds", "Validation %s against round" % system.label) %}
Validation scores choose the round to test and decide the target. They come from other {{ system.unit }}s
than the test scores, so the two differ.
{% endcall %}
{% endif %}
{% if "bytes" in plots %}
{% call plot("bytes", "Validation %s against bytes sent" % system.label) %}
Bytes are measured on the messages as sent. Each point includes delivering that round's weights.
{% endcall %}
{% endif %}

{% if "reliability" in plots %}
<h2>Does the model know when it is right?</h2>
<p>{{ calibration }}</p>
{% call plot("reliability", "Reliability diagrams of confidence" ~ " and of uncertainty" * run.reads) %}
The test answers of all clients, in ten bins, each marked with its number of answers. On the dashed line,
answers given with a confidence of 0.8 are right 80% of the time.
{% if run.reads %}An answer is right if its F1 is at least 50.{% endif %}
{% endcall %}
{% endif %}
{% if precision %}
<h3>The precision that each client reached</h3>
<div class="scroll"><table>
<thead><tr><th class="text">Client</th><th>Answers given</th><th>Coverage</th><th>Right</th></tr></thead>
{% for name, client in run.clients.items() if client.selective %}
<tr><td class="text" dir="auto">{{ name }}</td><td>{{ client.selective.answers | number(",") }}</td>
<td>{{ client.selective.coverage | number(".0%") }}</td>
<td>{{ client.selective.precision | number(".1%") }}</td></tr>
{% endfor %}
</table></div>
{% endif %}

{% if run.absences %}
<h2>Absences</h2>
<div class="scroll"><table>
<thead><tr><th>Round</th><th class="text">Client</th><th class="text">Cause</th></tr></thead>
<tbody>
{% for absence in run.absences %}
<tr><td>{{ "test" if absence.round is none else absence.round }}</td>
<td class="text" dir="auto">{{ absence.client }}</td><td class="text">{{ absence.cause }}</td></tr>
{% endfor %}
</tbody>
</table></div>
<p class="note">A client that is absent from a round neither validates its model nor trains the next.</p>
{% endif %}

<h2>Details</h2>
<div class="scroll"><table>
<thead><tr><th class="text">Client</th>
{%- for label in (system.scores.values() | list)[1:] %}<th>{{ label | capital }}</th>{% endfor %}
{% if run.reads %}<th>Precision</th><th>Recall</th><th>Answered</th><th>Kept</th>{% endif %}
<th>ECE</th>{% if run.reads %}<th>UCE</th>{% endif %}
<th>Train</th><th>Validation</th><th>Test</th></tr></thead>
<tbody>
{% for name, client in run.clients.items() %}
<tr><td class="text" dir="auto">{{ name }}</td>
{%- for score in client.others %}<td>{{ score | number }}</td>{% endfor %}
{% if run.reads %}
<td>{{ client.precision | number }}</td><td>{{ client.recall | number }}</td>
<td>{{ client.answered | number(".0%") }}</td><td>{{ client.kept | number(".0%") }}</td>
{% endif %}
<td>{{ client.ece | number(".2f") }}</td>
{%- if run.reads %}<td>{{ client.uce | number(".2f") }}</td>{% endif %}
<td>{{ client.turns.train | number(",") }}</td><td>{{ client.turns.val | number(",") }}</td>
<td>{{ client.turns.test | number(",") }}</td></tr>
{% endfor %}
</tbody>
</table></div>
<p class="note">Test scores{{ history }}.
{% if run.reads %}
EM: exact matches, of 100. Answered: not called unanswerable.
Kept: answers that stayed in the history. ECE and UCE: calibration errors of confidence and of uncertainty,
{% else %}
ECE: calibration error of confidence,
{% endif %}
from 0 (best) to 1. Train, validation and test count questions.</p>
{% if notes %}
<h3>Further figures</h3>
<div class="scroll"><table class="compared">
<thead><tr><th class="text">Client</th>
{%- for label in notes %}<th>{{ label | capital }}</th>{% endfor %}</tr></thead>
<tbody>
{% for name, client in run.clients.items() %}
<tr><td class="text" dir="auto">{{ name }}</td>
{%- for label in notes %}<td>{{ client.notes.get(label) | figure }}</td>{% endfor %}</tr>
{% endfor %}
</tbody>
</table></div>
{% endif %}
{% if notes %}<h3>The run</h3>{% endif %}
<dl>
<dt>Backbone</dt><dd>{{ run.backbone }}, in {{ run.precision }}</dd>
<dt>All questions pooled</dt>
<dd>{% for label, score in run.pooled.items() %}{{ ", " if not loop.first }}{{ label }} {{ score | number }}
{%- endfor %}{% if run.reads %} ({{ run.history | history_label }}){% endif %}</dd>
<dt>Weights in one upload</dt><dd>{{ run.shared_parameters | number(",") }}</dd>
<dt>Other traffic</dt><dd>{{ run.bytes_other | size }} for setting up and measuring</dd>
<dt>Time</dt><dd>{{ run.seconds | number(",.0f") }} s in the rounds and the test</dd>
</dl>
{% endblock %}
"""
