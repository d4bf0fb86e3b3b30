use ptxjit::Status;
use ptxjit::ptx::{NodeKind, Tree};

use crate::support::{KERNELS_PTX, fixtures, status_of};

#[test]
fn every_vector_store_can_be_given_a_fence() {
    let tree = Tree::parse(KERNELS_PTX, "k.ptx").unwrap();
    let mut edits = tree.edits().unwrap();
    let all = tree
        .functions()
        .flat_map(|function| function.instructions());
    let stores: Vec<_> = all
        .filter(|each| each.opcode() == "st" && each.has_modifier("v4"))
        .collect();
    for store in &stores {
        assert!(store.has_modifier(".v4") && !store.has_modifier("4"));
        edits.insert_after(store.node(), "membar.gl;").unwrap();
    }
    let text = String::from_utf8(edits.apply().unwrap()).unwrap();
    let (fences, rest): (Vec<_>, Vec<_>) =
        text.lines().partition(|line| line.trim() == "membar.gl;");
    assert!(!stores.is_empty() && fences.len() == stores.len());
    assert!(rest.into_iter().eq(KERNELS_PTX.lines()));
}

#[test]
fn any_instruction_of_any_fixture_can_be_removed() {
    let count = |tree: &Tree, kind| {
        tree.root()
            .descendants()
            .filter(|node| node.kind() == kind)
            .count()
    };
    for path in fixtures() {
        let tree = Tree::read_file(&path).unwrap();
        let mut edits = tree.edits().unwrap();
        for node in tree
            .root()
            .descendants()
            .filter(|node| node.kind() == NodeKind::Instruction)
        {
            edits.remove(node).unwrap();
        }
        let text = edits.apply().unwrap();
        let edited = Tree::parse_bytes(&text, "edited").unwrap();
        assert_eq!(count(&edited, NodeKind::Instruction), 0, "{path:?}");
        assert_eq!(
            count(&edited, NodeKind::Label),
            count(&tree, NodeKind::Label),
            "{path:?}"
        );
    }
}

#[test]
fn a_node_of_another_tree_is_refused() {
    let [one, other] = [(); 2].map(|()| Tree::parse(KERNELS_PTX, "k.ptx").unwrap());
    let stranger = other.root().children().next().unwrap();
    assert_eq!(
        status_of(one.edits().unwrap().remove(stranger)),
        Status::InvalidArgument
    );
}
