use ptxfix::{Language, Libdevice};
use ptxfix_view::stored::Work;

fn sample() -> Work {
    let mut work = Work {
        text: "; café\r\n@stored.sample = global i32 0\r\n".into(),
        name: Some("k.ll".to_owned()),
        ..Work::default()
    };
    let options = &mut work.options;
    (options.language, options.libdevice) = (Some(Language::LlvmIr), Libdevice::Never);
    (options.llvm, options.cuda) = ("16".parse().ok(), "12.9".parse().ok());
    (options.minimal, options.relocatable, options.retarget) = (true, true, true);
    options.skip = vec!["bare-register".to_owned()];
    work
}

fn linked(fragment: &str) -> Option<Work> {
    Work::from_fragment(fragment).unwrap().map(|linked| linked.work)
}

#[test]
fn version_1_opens_whole() {
    assert_eq!(Work::from_draft(include_str!("stored/draft-1.json")), Ok(sample()));
    assert_eq!(linked(include_str!("stored/link-1.txt").trim()), Some(sample()));
    assert_eq!(linked(include_str!("stored/link-1-bytes.txt").trim()).unwrap().text, b"; caf\xE9\n");
}

#[test]
fn what_is_written_reads_back() {
    for work in [sample(), Work { text: b"c\"\xE9\xFF\"\r\n\n".into(), ..sample() }] {
        assert_eq!(linked(&work.to_fragment().unwrap()), Some(work));
    }
}

#[test]
fn a_plain_fragment_takes_every_option() {
    let fragment = "code=%3B+caf%C3%A9%0D%0A@stored.sample+%3D+global+i32+0%0D%0A&language=ir&llvm=16&cuda=12.9\
        &minimal&relocatable=&retarget=true&libdevice=never&skip=bare-register";
    assert_eq!(linked(fragment), Some(Work { name: None, ..sample() }));
    assert_eq!(Work::from_fragment("section-2"), Ok(None));
}

#[test]
fn kernels_go_into_a_link() {
    let work = linked("code=x&kernel=fill%3B+demo::scale(float*,+int)&kernel=sum").unwrap();
    assert_eq!(work.options.kernel, ["fill", "demo::scale(float*, int)", "sum"]);
    assert_eq!(linked(&work.to_fragment().unwrap()), Some(work));
}

#[test]
fn a_bad_option_is_named_and_the_code_stays() {
    for bad in ["llvm=99", "language=llvm", "cuda=x", "arch=big", "libdevice=no", "minimum"] {
        let linked = Work::from_fragment(&format!("code=x&{bad}&minimal")).unwrap().unwrap();
        assert!(linked.work.text == b"x" && linked.work.options.minimal);
        assert!(linked.problem.unwrap().contains(&format!("`{}`", bad.split('=').next().unwrap())));
    }
}

#[test]
fn a_link_cut_anywhere_is_refused() {
    let link = sample().to_fragment().unwrap();
    for length in "v1.".len()..link.len() {
        assert!(Work::from_fragment(&link[..length]).unwrap_err().contains("damaged"), "{length}");
    }
}

#[test]
fn a_link_keeps_libnvvm_and_of_two_readers_the_later() {
    let mut work = sample();
    (work.options.llvm, work.options.nvvm) = (None, true);
    assert_eq!(linked(&work.to_fragment().unwrap()), Some(work));
    let readers = |keys: &str| {
        linked(&format!("code=x&{keys}")).map(|work| (work.options.llvm.is_some(), work.options.nvvm))
    };
    assert_eq!(
        [readers("llvm=19&nvvm"), readers("nvvm&llvm=19")],
        [Some((false, true)), Some((true, false))]
    );
}
