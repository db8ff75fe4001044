"""What the front ends call. Each service does a whole job, the same way for all of them."""
