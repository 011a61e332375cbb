"""Where the bot sits and with how many chips: the lobby, the bankroll and the seat policy."""
