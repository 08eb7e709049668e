from experiments.benchmarks import command, report


def test_a_small_experiment_gets_every_kind_of_figure():
    table = report.large_experiment(250)
    (row,) = table.rows
    assert dict(zip(table.header, row, strict=True))["figures"] == 7
    assert "Target: " in table.finding
    assert "report-100k" in command.ONLY_WHEN_NAMED.keys() - command.BENCHMARKS.keys()
