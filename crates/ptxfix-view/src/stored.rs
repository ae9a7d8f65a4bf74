//! What users keep: links, and the draft of earlier releases. Every version that was ever released must open here, and
//! `tests/stored` has a sample of each. `docs/formats.md` describes them.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use ptxfix::Options;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::setting;

const VERSION: u32 = 1;
/// How large a link's contents may be once inflated.
const MAX_LINK_CONTENTS: usize = 8 << 20;
/// Chat programs and trackers start to cut links at about this length.
pub const LONG_LINK: usize = 2000;

const DAMAGED: &str = "This link is damaged, probably cut short on its way here. Ask for it again.";
pub const NEWER: &str = "This was made by a newer ptxfix. Reload the page while you are online.";

/// The input and the options.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Work {
    pub text: Vec<u8>,
    /// The name of the file that the text came from.
    pub name: Option<String>,
    pub options: Options,
}

/// What a fragment holds.
#[derive(Debug, PartialEq)]
pub struct Linked {
    pub work: Work,
    /// Why an option of a plain fragment is left out.
    pub problem: Option<String>,
}

/// [`Work`] as it is written.
#[derive(Serialize, Deserialize)]
struct Json {
    text: String,
    /// The text in base64, where it is not UTF-8.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bytes: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    options: Options,
}

impl Json {
    fn new(Work { text, name, options }: &Work) -> Self {
        Self {
            text: String::from_utf8_lossy(text).into_owned(),
            bytes: str::from_utf8(text).is_err().then(|| BASE64_URL_SAFE_NO_PAD.encode(text)),
            name: name.clone(),
            options: options.clone(),
        }
    }

    fn into_work(self) -> Option<Work> {
        let text =
            self.bytes.map_or(Ok(self.text.into_bytes()), |bytes| BASE64_URL_SAFE_NO_PAD.decode(bytes));
        Some(Work { text: text.ok()?, name: self.name, options: self.options })
    }
}

#[derive(Deserialize)]
struct Draft<W> {
    version: u32,
    work: W,
}

impl Work {
    pub fn from_draft(draft: &str) -> Result<Self, &'static str> {
        match serde_json::from_slice::<Draft<IgnoredAny>>(draft.as_bytes()) {
            Ok(Draft { version: VERSION, .. }) => {
                let draft = serde_json::from_slice::<Draft<Json>>(draft.as_bytes());
                draft.ok().and_then(|draft| draft.work.into_work()).ok_or(NEWER)
            }
            Ok(_) => Err(NEWER),
            Err(_) => Err("The saved draft is damaged."),
        }
    }

    /// What follows the `#` of a share link.
    pub fn to_fragment(&self) -> Result<String, &'static str> {
        let json = serde_json::to_vec(&Json::new(self)).unwrap_or_default();
        if json.len() > MAX_LINK_CONTENTS {
            return Err(
                "The text is too large for a link: the limit is 8 MiB. Download it and send the file.",
            );
        }
        Ok(format!(
            "v{VERSION}.{}",
            BASE64_URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, 9))
        ))
    }

    /// Reads a share link's fragment, or a plain one such as `code=...&llvm=16`. Any other holds no work.
    pub fn from_fragment(fragment: &str) -> Result<Option<Linked>, &'static str> {
        let versioned = fragment.strip_prefix('v').and_then(|rest| rest.split_once('.'));
        match versioned.and_then(|(version, packed)| Some((version.parse::<u32>().ok()?, packed))) {
            Some((VERSION, packed)) => Self::unpack(packed).map(|work| Some(Linked { work, problem: None })),
            Some(_) => Err(NEWER),
            None => Ok(Self::from_pairs(fragment)),
        }
    }

    fn unpack(packed: &str) -> Result<Self, &'static str> {
        let deflated = BASE64_URL_SAFE_NO_PAD.decode(packed).map_err(|_| DAMAGED)?;
        let json =
            decompress_to_vec_zlib_with_limit(&deflated, MAX_LINK_CONTENTS).map_err(
                |failure| match failure.status {
                    TINFLStatus::HasMoreOutput => {
                        "This link inflates to more than 8 MiB, which is the limit."
                    }
                    _ => DAMAGED,
                },
            )?;
        serde_json::from_slice(&json).ok().and_then(Json::into_work).ok_or(DAMAGED)
    }

    fn from_pairs(fragment: &str) -> Option<Linked> {
        let (mut text, mut options, mut problem) = (None, Options::default(), None);
        for (key, value) in form_urlencoded::parse(fragment.as_bytes()) {
            if key == "code" {
                text = Some(value.into_owned().into_bytes());
            } else if let Err(reason) = setting::apply(&mut options, &key, &value) {
                problem.get_or_insert(reason + " It is left out.");
            }
        }
        Some(Linked { work: Self { text: text?, name: None, options }, problem })
    }
}
