"""Whose site is this? The facts that its pages state, and their judgement against a company."""
