"""Carries out a planned step: workspace, agents, push."""
