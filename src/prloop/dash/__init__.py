"""The live dashboard. Only this package imports Textual, which the `dash` extra installs."""
