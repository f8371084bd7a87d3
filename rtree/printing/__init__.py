"""Spell trees and tables as text. Nothing here receives a fit."""
