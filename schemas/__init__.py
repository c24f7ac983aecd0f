"""Contracts, record types, reasons and settings."""
