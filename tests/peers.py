import os

import pytest


def needs(peer):
    """Skip without a peer that benchmarks/build_peers.sh installs, except in CI."""
    is_optional = not os.environ.get("BURSTY_REQUIRE_PEERS")
    return pytest.mark.skipif(is_optional and not peer.exists(), reason=f"needs {peer.name}")
