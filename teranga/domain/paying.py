"""Words the ways in which an order can be paid."""

from teranga.domain.orders import Order
from teranga.domain.quoting import Quoting


def ways_to_pay(order: Order, say: Quoting) -> list[str]:
    link = [say("pay_link", url=order.pay_url)] if order.pay_url else []
    return [*link, *ways_by_hand(order, say)]


def ways_by_hand(order: Order, say: Quoting) -> list[str]:
    """Those that need no provider's account: the shop's own numbers, and cash."""
    ways, lines = say.profile.payment, []
    wave = ways.wave
    if wave.startswith("https://pay.wave.com/m/") and "?" not in wave:
        wave += f"?amount={order.total}"
    for name, where in (("Wave", wave), ("Orange Money", ways.orange_money)):
        lines += [say("pay_to", name=name, where=where)] if where else []
    lines += [ways.other] if ways.other else []
    lines += [say("pay_then")] if lines else []
    if ways.cash:
        is_alone = not (lines or order.pay_url)
        when = say("on_delivery" if order.place else "on_pick_up")
        lines.append(say("pay_cash" if is_alone else "pay_cash_too", when=when))
    return lines
