"""Reading corpora; sentences, words, inflections and keywords."""
