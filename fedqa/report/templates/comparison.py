"""The page of a comparison."""

PAGE = """\
{% extends "frame" %}
{% block title %}FedQA: {{ headline }}{% endblock %}
{% block body %}
{% from "figure" import plot with context %}
{% macro table(name) %}
<div class="{{ "scroll" if name in ("verdicts", "clients") else "wide" }}"><table class="compared">
<thead><tr>{% for entry in tables[name][0] %}
<th{% if entry.prose %} class="text"{% endif %}>{{ entry.head }}</th>
{% endfor %}</tr></thead>
<tbody>
{% for row in tables[name] %}
<tr{% if name in ("targets", "histories") and loop.changed(row[0].text) %} class="opens"{% endif %}>
{% for entry in row %}
<td{% if entry.prose %} class="text" dir="auto"{% endif %}>
{%- if name != "clients" and entry.head in ("Verdict", system.label | capital) %}<b>{{ entry.text }}</b>
{%- elif name in ("verdicts", "histories") and entry.aside %}
{{ entry.text }}<br><small>{{ entry.aside }}</small>
{%- else %}{{ entry.line }}{% endif %}</td>
{% endfor %}</tr>
{% endfor %}
</tbody>
</table></div>
<p class="note">{{ caller() }} As <a href="tables/{{ name }}.csv">CSV</a>,
<a href="tables/{{ name }}.md">Markdown</a> or <a href="tables/{{ name }}.tex">LaTeX</a>.</p>
{% endmacro %}
{% set lead = comparison.lead %}
<p class="note">FedQA comparison · {{ lead.clients | length | counted("client") }}
· {{ comparison.variants | length | counted("variant") }}
{%- if comparison.folds %} · {{ comparison.folds }} folds{% endif %}

· {{ lead.history | history_label if lead.reads else "task: " ~ lead.task }}</p>
<h1>{{ headline }}</h1>
{% if tables.verdicts %}
<p>The verdicts are on <b>{{ lead.name }}</b>, with {{ lead.seeds | length | counted("seed") }}. To pay for a
client, federating must beat training alone,
{% if "untrained" in lead.baselines %}
the untrained model{{ " with thresholds fitted in the same way" * lead.reads }},
{% endif %}
and {{ floor }}. {{ system.meaning }}</p>
{% call table("verdicts") %}
Gains in test {{ system.label }}, with 95% intervals.
{% if not lead.reads %}The floor is {{ floor }}.{% endif %}

Federate: every interval lies above 0. Do not: some interval reaches
down to 0 and stays below a gain of {{ least_gain | number("g") }}.
What would tell assumes that the gains stay as measured.
{% endcall %}
{% endif %}
{% for caution in cautions %}
<p class="warning">{{ caution }}</p>
{% endfor %}
{% if "verdicts" in plots %}
{% call plot("verdicts", "Each client's gain over each baseline, as in the table above") %}
A client should federate if all its lines lie to the right of 0.
{% endcall %}
{% endif %}

<h2>Scores</h2>
{% call table("scores") %}
Test scores, as means over clients and seeds.
{% if lead.reads %}
Answerable F1 counts only the turns on which abstaining scores
0. Answered: not called unanswerable. EM: exact matches, of 100.
{% endif %}
{{ floor | capital }} scores {{ lead.floor_score | number }} {{ system.label }}.
{% endcall %}
{% call plot("scores", "Test %s of each variant, as in the table above" % system.label) %}
Lines are 95% intervals. They may overlap where a paired difference is clear, since all variants find the
same {{ system.unit }}s hard.
{% endcall %}
{% if tables.differences %}
<h3>What {{ lead.name }} gains over each of the others</h3>
{% call table("differences") %}
Paired by {{ "turn" if lead.reads else "question" }}, with 95% intervals over {{ system.unit }}s and seeds.
Intervals are not corrected for their number.
{% endcall %}
{% endif %}
{% if tables.histories %}
<h3>History in training against history in evaluation</h3>
<p>Along a row, the models trained on the same history and read different ones in the test. A column shows
whether it pays to train on the history that the model will meet.</p>
{% call table("histories") %}
Test F1 with 95% intervals, as means over clients and seeds. No user has the gold history. Training differs
only in step 2, so rows can be alike where an earlier round was the best.
{% endcall %}
{% endif %}

<h2>Cost</h2>
{% if "bytes" in plots %}
{% call plot("bytes", "Validation %s against bytes sent, on a log axis" % system.label) %}
One marker for each round, from the untrained model on, as means over the runs. A variant that sends no
weights is a level line at its best round.
{% endcall %}
{% endif %}
{% if tables.targets %}
<h3>To the target</h3>
{% call table("targets") %}
Up to the first round whose mean validation {{ system.label }} reaches the target, with that round's
delivery. A target that is not reached gives only a bound.
Relative bytes are in multiples of those of {{ lead.name }}.
{% endcall %}
{% else %}
<p>No target was set. <code>fedqa report DIR --target 45,50</code> adds the rounds, bytes and models up to
those validation scores, without training again.</p>
{% endif %}
<h3>Of one whole run</h3>
{% call table("costs") %}
Tuning budget: the settings tried on validation. Trainable and shared count weights. Time depends on what
else ran, and on what earlier runs left in the cache. Transfer: all the traffic through one link of
{{ comparison.bandwidth | number(",g") }} Mbit/s. A dash marks what was not measured; training on pooled
data moves the data itself, and has no traffic to compare.
{% endcall %}

<h2>Details</h2>
<h3>Each client</h3>
{% call table("clients") %}Test {{ system.label }}, as means over seeds.{% endcall %}
{% if tables.tuning %}
<h3>Tuning</h3>
{% call table("tuning") %}
Each trial ran with the first seed. No test score had a part in the choice.
{% endcall %}
{% endif %}
<h3>Runs</h3>
<div class="scroll"><table>
{% for variant in comparison.variants %}
<tr><td class="text" dir="auto">{{ variant.name }}
{%- if variant.added %} <small>(added as a baseline)</small>{% endif %}</td>
<td class="text">{{ variant.backbone }}, in {{ variant.precisions | join(" and ") }}</td>
<td>{% for run in variant.runs %}
{% if run in links %}<a href="{{ links[run] }}">{{ run }}</a>{% else %}{{ run }}{% endif %}<br>
{% endfor %}</td></tr>
{% endfor %}
</table></div>
{% endblock %}
"""
