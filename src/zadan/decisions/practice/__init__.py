"""Language practice: what the models are asked, and which of their answers can be trusted."""
