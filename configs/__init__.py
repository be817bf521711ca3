"""The preset configs, installed as `spacy_absa.configs`."""
