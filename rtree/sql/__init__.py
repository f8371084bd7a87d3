"""Spell trees as SQL queries. Nothing here receives a fit."""
