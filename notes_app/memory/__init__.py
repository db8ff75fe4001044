"""Long-term memories: keeping, forgetting and sharing them."""
