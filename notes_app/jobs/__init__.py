"""Work for the background model, after the reply: titles, and memories from turns and from imports."""
