use crate::support::{Case, model};
use pml_report::{GraphRefusal, control_flow_graph, state_graph};

#[test]
fn control_flow_shows_labels_atomic_steps_and_escapes() {
    let model = model(
        r#"byte x;
        init {
            { end: do :: atomic { x < 2 -> x++ } od } unless { x == 2 };
            printf("\"done\"\n")
        }"#,
    );
    insta::assert_snapshot!(control_flow_graph(&model));
}

#[test]
fn the_state_graph_marks_the_counterexample() {
    let case = Case::new("byte x;\ninit { do :: x = 1; false\n:: x = 0 od }");
    insta::assert_snapshot!(state_graph(&case.model, Some(&case.counterexample())).unwrap());
}

#[test]
fn a_cycle_and_a_run_time_error_are_drawn() {
    let case = Case::new("bit x; init { accept: do :: x = 1 - x od }");
    let graph = state_graph(&case.model, Some(&case.counterexample())).unwrap();
    assert_eq!(graph.matches("(cycle)").count(), 2, "{graph}");
    let graph = state_graph(&model("bit x; init { x = 1 / x }"), None).unwrap();
    assert!(graph.contains("s0 -> error"), "{graph}");
}

#[test]
fn too_many_states_are_refused() {
    let counter = model("int x; init { do :: x++ od }");
    assert_eq!(state_graph(&counter, None), Err(GraphRefusal::TooLarge));
    let hidden = model("int x; init { atomic { do :: x++ od } }");
    assert_eq!(
        state_graph(&hidden, None),
        Err(GraphRefusal::AtomicTooLarge)
    );
}

#[test]
fn an_endless_atomic_sequence_leads_to_a_state_of_its_own() {
    let model = crate::support::model("init { atomic { do :: skip :: break od } }");
    let graph = pml_report::state_graph(&model, None).unwrap();
    assert_eq!(graph.matches("IN AN ENDLESS ATOMIC SEQUENCE").count(), 1);
    assert!(!graph.contains("DEADLOCK"), "{graph}");
}
