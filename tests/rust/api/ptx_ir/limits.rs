//! Deep and long input on a small stack.

use std::thread;

use ptxjit::ptx_ir::Module;

use super::{HEADER, brief, variable};

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    let thread = thread::Builder::new().stack_size(2 << 20).spawn(test);
    thread.unwrap().join().unwrap();
}

#[test]
fn the_deepest_nesting_converts_prints_and_drops() {
    const TEN_LEVELS: &str = "1||1&&1|1^1&1==1<1<<1+1*";
    for (open, core, close, in_operand) in [
        (format!("{TEN_LEVELS}("), "1", ")", true),
        (format!("{TEN_LEVELS}("), "a", ")", true),
        (format!("{TEN_LEVELS}{{"), "a", "}", true),
        ("(".into(), "a", ")*1+1<<1<1==1&1^1|1&&1||1", true),
        ("a|{f=".into(), "a", "}", true),
        ("[t,".into(), "a", "]", true),
        ("[".into(), "a", "]", true),
        ("{".into(), "1", "}", true),
        ("-".into(), "a", "", true),
        ("{".into(), "ret;", "}", false),
        (".func f() {".into(), "ret;", "}", false),
    ] {
        on_a_small_stack(move || {
            let parse = |depth| {
                let nest = format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
                let body = if in_operand {
                    format!("op {nest};")
                } else {
                    nest
                };
                Module::from_ptx(&format!("{HEADER}.entry k() {{ {body} }}"), 0)
            };
            let too_deep = parse(100_000).unwrap_err();
            assert!(too_deep.message.contains("128"), "{too_deep:?}");
            let deepest = (120..=128)
                .rev()
                .find_map(|depth| parse(depth).ok())
                .unwrap();
            assert!(format!("{deepest:#?}").len() > format!("{deepest:?}").len());
        });
    }
}

#[test]
fn a_million_terms_are_flat() {
    on_a_small_stack(|| {
        let ones = "+1".repeat(1_000_000);
        let init =
            |text: String| brief(variable(&format!(".global .u64 x = {text};")).init.unwrap());
        assert_eq!(init(format!("0{ones}")), "Constant(Integer(1000000))");
        assert_eq!(init(format!("a{ones}")), "RegisterOffset(a, 1000000)");
        assert_eq!(init(format!("a{ones}+b")).matches('1').count(), 1_000_000);
    });
}
