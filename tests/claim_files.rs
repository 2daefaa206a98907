//! Never claims in a file of their own, as `spin -N` takes them.

use crate::support::{Folder, text};

const MODEL: &str = "#define TOP 2
#define high (x == TOP)
byte x;
active proctype p() { x = 1; here: x = TOP }
never own { skip }
ltl fine { [] x <= TOP }
";

const CLAIMS: &str = "\u{feff}#define TOP 2\r
#ifdef TOP\r
never reaches { do :: high -> break :: else od }\r
#endif\r
never passes { do :: x > TOP && p@here -> break :: else od }\r
";

fn folder() -> Folder {
    Folder::with_model(MODEL).with("claims/pan.ltl", CLAIMS)
}

#[test]
fn the_claims_of_a_file_replace_the_models_and_share_its_macros() {
    let folder = folder();
    for option in ["--claim", "-N", "-a -N"] {
        let verdicts = folder.verdicts(&format!("m.pml {option} claims/pan.ltl"));
        assert_eq!(verdicts, "reaches violated, passes holds");
    }
    for picked in ["--never=passes", "-N passes"] {
        assert_eq!(
            folder.verdicts(&format!("m.pml --claim claims/pan.ltl {picked}")),
            "passes holds"
        );
    }
    folder
        .run("m.pml --claim claims/pan.ltl --never=own")
        .exits(2);
}

#[test]
fn a_name_in_the_model_wins_over_a_file() {
    let folder = folder()
        .with("fine", CLAIMS)
        .with("own", CLAIMS)
        .with("other", CLAIMS);
    assert_eq!(
        folder.verdicts("m.pml -N fine -N own"),
        "fine holds, own violated"
    );
    assert_eq!(
        folder.verdicts("m.pml -N other"),
        "reaches violated, passes holds"
    );
}

#[test]
fn a_trail_names_the_file() {
    let folder = folder();
    let json = folder.run("m.pml -N claims/pan.ltl --json").json();
    let trail = text(&json["checks"][0]["violation"]["trail"]);
    assert_eq!(trail, "m.pml.pan-reaches.trail");
    folder
        .run(&format!("replay m.pml {trail}"))
        .exits(0)
        .prints("x == 2");
}

#[test]
fn a_file_that_is_missing_or_holds_anything_else_is_refused() {
    let folder = folder()
        .with("empty.ltl", "")
        .with("more.ltl", "byte y; never { y }")
        .with("bad.ltl", "never { z }");
    folder
        .run("m.pml -N absent.ltl")
        .exits(2)
        .logs("cannot read");
    for file in ["empty.ltl", "more.ltl"] {
        folder
            .run(&format!("m.pml --claim {file}"))
            .exits(2)
            .logs("must hold never claims");
    }
    folder
        .run("m.pml --claim bad.ltl")
        .exits(2)
        .logs("bad.ltl:1:9");
}
