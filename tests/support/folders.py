"""Two notes folders with paths in common."""

HOME = {
    "plan.md": "# Plan\n\nPlant the quince tree in autumn. See [[budget]].\n\n- [ ] Buy a spade\n",
    "budget.md": "The garden may cost 400 euros.",
    "private/pay.md": "The gardener gets marzipan.",
}
WORK = {
    "plan.md": "# Plan\n\nShip the Kestrel firmware in spring. See [[budget]] and [[private/pay]].\n\n- [ ] Hire\n",
    "budget.md": "Kestrel may cost 90,000 dollars.",
    "private/pay.md": "The engineer gets liquorice.",
    "meetings/retro.md": "The retrospective ran late.",
}
