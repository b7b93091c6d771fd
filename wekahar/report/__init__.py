"""Tidy tables to the terminal, HTML, LaTeX and figures."""
