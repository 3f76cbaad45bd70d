"""Federated LoRA fine-tuning with Flower and peft alone."""
