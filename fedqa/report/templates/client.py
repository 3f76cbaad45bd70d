"""What a client's page opens with, for any task."""

PAGE = """\
{% extends "frame" %}
{% block title %}FedQA: {{ client.name }}{% endblock %}
{% block body %}
{% set system = client.system %}
<p class="note">FedQA client · method: {{ client.method }} · round {{ client.round }} ·
{{ client.history | history_label if client.reads else "task: " ~ client.task }}</p>
<h1><bdi>{{ client.name }}</bdi> scores {{ client.score | number }} {{ system.label }} on
{{ client.questions | counted("held-out question") }}.</h1>
{% if client.reads and client.history == "gold" %}
<p class="warning">These scores are unrealistic.</p>
{% endif %}
<div class="tiles">
<div><b>{{ client.score | number }}</b><small>test {{ system.label }}
{%- if client.score_interval %}, 95% interval {{ client.score_interval | interval }}{% endif %}</small></div>
{% if client.round and client.untrained_score is not none %}
<div><b>{{ client.score | gain(client.untrained_score) | number("+.1f") }}</b>
<small>against the untrained model
{%- if client.gain_interval | change == "within noise" %}, within the noise{% endif %}</small></div>
{% endif %}
<div><b>{{ client.floor_score | number }}</b>
<small>{{ system.label }} of {{ system.floor | uncapital }}</small></div>
{% block tiles %}{% endblock %}
</div>
<p>{{ system.meaning }}
{% if not client.round %}The model is untrained. {% endif %}
{% block setting %}{% endblock %}</p>
{% if precision %}
<p><b>{{ precision }}</b> The threshold for that was fitted on
{{ client.turns.val | counted("validation question") }}. The other scores include the withheld answers.</p>
{% endif %}
<p class="note">This page quotes the client's data. The report of the run does not.</p>
{% block answers %}{% endblock %}
{% endblock %}
"""
