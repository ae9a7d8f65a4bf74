use ptxfix::{Language, Libdevice};
use ptxfix_view::stored::Work;

fn sample() -> Work {
    let mut work = Work {
        text: "; café\r\n@stored.sample = global i32 0\r\n".to_owned(),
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

#[test]
fn version_1_opens_whole() {
    assert_eq!(Work::from_draft(include_str!("stored/draft-1.json")), Ok(sample()));
    assert_eq!(Work::from_fragment(include_str!("stored/link-1.txt").trim()), Ok(Some(sample())));
}

#[test]
fn what_is_written_reads_back() {
    assert_eq!(Work::from_draft(&sample().to_draft()), Ok(sample()));
    assert_eq!(Work::from_fragment(&sample().to_fragment().unwrap()), Ok(Some(sample())));
}

#[test]
fn a_plain_fragment_takes_every_option() {
    let fragment = "code=%3B+caf%C3%A9%0D%0A@stored.sample+%3D+global+i32+0%0D%0A&language=ir&llvm=16&cuda=12.9\
        &minimal&relocatable=&retarget=true&libdevice=never&skip=bare-register";
    assert_eq!(Work::from_fragment(fragment), Ok(Some(Work { name: None, ..sample() })));
    assert_eq!(Work::from_fragment("section-2"), Ok(None));
    assert!(Work::from_fragment("code=x&llvm=99").is_err());
}

#[test]
fn a_link_cut_anywhere_is_refused() {
    let link = sample().to_fragment().unwrap();
    for length in "v1.".len()..link.len() {
        assert!(Work::from_fragment(&link[..length]).unwrap_err().contains("damaged"), "{length}");
    }
}
