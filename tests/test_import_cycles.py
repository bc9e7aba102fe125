"""No module of the package imports itself, however indirectly."""

from graphlib import TopologicalSorter

import grimp


def test_there_is_no_import_cycle():
    """The graph has the imports inside functions and under TYPE_CHECKING too."""
    graph = grimp.build_graph("spamnb", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    # The package holds the version, and names its lazily loaded API for type checkers.
    imports["spamnb"].remove("spamnb.api")
    assert "spamnb.models.counting.tf_idf" in imports["spamnb.models.sorter"]
    # A cycle raises an error that names its modules.
    assert set(TopologicalSorter(imports).static_order()) == graph.modules
