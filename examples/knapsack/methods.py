"""Two ways to fill a knapsack."""

from ortools.sat.python import cp_model

from experiments import api


def dp(instance, budget):
    capacity, items = instance
    best = {0: (0, ())}  # for each total weight: the most value, and its items
    for number, (weight, value) in enumerate(items, 1):
        if budget.exhausted():
            return budget.result()
        for load, (worth, taken) in list(best.items()):
            if load + weight <= capacity and worth + value > best.get(load + weight, (-1,))[0]:
                best[load + weight] = worth + value, (*taken, number)
    worth, taken = max(best.values())
    budget.progress.offer(worth, {"items": list(taken)})
    budget.progress.prove(worth)
    return budget.result()


def cpsat(instance, budget):
    capacity, items = instance
    model = cp_model.CpModel()
    take = [model.new_bool_var(f"take {i}") for i in range(len(items))]
    model.add(sum(x * weight for x, (weight, _) in zip(take, items, strict=True)) <= capacity)
    model.maximize(sum(x * value for x, (_, value) in zip(take, items, strict=True)))
    return api.solve_model(
        model, budget, lambda value: {"items": [i for i, x in enumerate(take, 1) if value(x)]}
    )
