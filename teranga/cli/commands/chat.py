"""The commands with which one talks to the shop."""

import sys

from teranga.cli.terminal import indented, show


def chat() -> None:
    """Talk to the shop in the terminal. If it is not running, a scratch copy is started."""
    from teranga.app.parts import Parts
    from teranga.app.processes.stack import Stack, redis_answers
    from teranga.cli.talk import Customer, scratch_stack

    parts = Parts()
    if redis_answers(parts):
        show("You are talking to the running shop. Ctrl-D ends.")
        Customer(parts, Stack([])).chat()
        return
    show("You are talking to a scratch copy of the shop: nothing is kept. Ctrl-D ends.")
    with scratch_stack(parts.settings, ["worker"], {}) as (scratch, stack):
        Customer(scratch, stack).chat()


def demo() -> None:
    """Play a few conversations with the example shop, through Redis, a worker and SQLite."""
    from config.settings import load_settings
    from teranga.cli.talk import Customer, free_port, one_off_login, scratch_stack

    settings = load_settings().model_copy(update={"shop_dir": None})
    show("Starting Redis and a worker in a scratch folder…")
    at_terminal, port = sys.stdin.isatty() and sys.stdout.isatty(), free_port()
    commands = ["worker", "web"] if at_terminal else ["worker"]
    overrides = {"TERANGA_SHOP_DIR": "", "TERANGA_HOST": "127.0.0.1", "PORT": str(port)}
    with scratch_stack(settings, commands, overrides) as (parts, stack):

        def play(name: str, *texts: str) -> Customer:
            customer = Customer(parts, stack, name)
            show("")
            for text in texts:
                show(indented(name, text))
                customer.say(text)
            return customer

        play("Awa", "Bonjour, vous livrez à Kaolack ?", "Et c'est à quel prix ?")
        play("Moussa", "Et c'est à quel prix ?")
        buyer = play(
            "Mariama",
            "slt c combien le panier tressé ?",
            "je prends 2 moyens et un éventail",
            "à Dakar",
            "Sicap Baobab, derrière la pharmacie",
            "waaw",
        )
        parts.order_book.move(1, "agent", "on_the_way")
        buyer.read()
        unhappy = play("Fatou", "J'ai été livré un produit cassé !")
        if ticket := unhappy.read().ticket:
            parts.queue.reply(ticket.id, "agent", "Toutes nos excuses : nous le remplaçons demain.")
            unhappy.read()
            parts.queue.close(ticket.id, "agent")
        play("Ibou", "Qui a gagné le match de football hier ?")
        if at_terminal:
            play("Khady", "On m'a débitée deux fois, je veux être remboursée !")
            name, password = one_off_login(parts)
            show(f"\nKhady waits in the staff console: http://127.0.0.1:{port}", "cyan")
            show(f"Log in as {name}, with the password {password}", "cyan")
            show("\nYour turn: write as a customer would. Ctrl-D ends.")
            Customer(parts, stack).chat()
