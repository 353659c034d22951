"""From tokens to a trie of n-gram counts, in shards."""
