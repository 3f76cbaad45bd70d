from fedqa.report.comparison.markup import markdown
from fedqa.report.comparison.tables import tables


def test_the_matrix_holds_the_variants_that_differ_in_their_histories_alone(comparison_of, variant_of):
    def table(*cells):
        others = [
            variant_of(method, f1, 10, history=tested, changes={"selection.train_history": trained})
            for method, trained, tested, f1 in cells
        ]
        return tables(comparison_of(others=others))["histories"]

    row = [("hyper", "gold", "gold", 60), ("hyper", "gold", "all", 50)]
    assert not table(*row)
    assert markdown(table(*row, ("hyper", "all", "all", 54), ("local", "all", "gold", 9))).splitlines()[
        2:
    ] == [
        "| hyper | gold | 60.0 (57.0 to 63.0) | 50.0 (47.0 to 53.0) | 240 | 3 |",
        "| hyper | all | – | 54.0 (51.0 to 57.0) | 240 | 3 |",
    ]
