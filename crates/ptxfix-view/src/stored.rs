//! What users keep: drafts and links. Every version that was ever released must open here, and
//! `tests/stored` has a sample of each. `docs/formats.md` describes them.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use ptxfix::Options;
use serde::de::IgnoredAny;
use serde::de::value::StrDeserializer;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
/// How large a link's contents may be once inflated.
const MAX_LINK_CONTENTS: usize = 8 << 20;
/// Chat programs and trackers start to cut links at about this length.
pub const LONG_LINK: usize = 2000;

const DAMAGED: &str = "This link is damaged, probably cut short on its way here. Ask for it again.";
const NEWER: &str = "This was made by a newer ptxfix. Reload the page while you are online.";

/// The input and the options.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub text: String,
    /// The name of the file that the text came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub options: Options,
}

#[derive(Serialize, Deserialize)]
struct Draft<W> {
    version: u32,
    work: W,
}

impl Work {
    pub fn to_draft(&self) -> String {
        serde_json::to_string(&Draft { version: VERSION, work: self }).unwrap_or_default()
    }

    pub fn from_draft(draft: &str) -> Result<Self, &'static str> {
        match serde_json::from_slice::<Draft<IgnoredAny>>(draft.as_bytes()) {
            Ok(Draft { version: VERSION, .. }) => {
                serde_json::from_slice(draft.as_bytes()).map(|Draft { work, .. }| work).map_err(|_| NEWER)
            }
            Ok(_) => Err(NEWER),
            Err(_) => Err("The saved draft is damaged."),
        }
    }

    /// What follows the `#` of a share link.
    pub fn to_fragment(&self) -> Result<String, &'static str> {
        let json = serde_json::to_vec(self).unwrap_or_default();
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
    pub fn from_fragment(fragment: &str) -> Result<Option<Self>, &'static str> {
        let versioned = fragment.strip_prefix('v').and_then(|rest| rest.split_once('.'));
        match versioned.and_then(|(version, packed)| Some((version.parse::<u32>().ok()?, packed))) {
            Some((VERSION, packed)) => Self::unpack(packed).map(Some),
            Some(_) => Err(NEWER),
            None => Self::from_pairs(fragment),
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
        serde_json::from_slice(&json).map_err(|_| DAMAGED)
    }

    fn from_pairs(fragment: &str) -> Result<Option<Self>, &'static str> {
        let (mut text, mut options, mut is_understood) = (None, Options::default(), true);
        for (key, value) in form_urlencoded::parse(fragment.as_bytes()) {
            if key == "code" {
                text = Some(value.into_owned());
            } else {
                is_understood &= set(&mut options, &key, &value).is_some();
            }
        }
        if text.is_some() && !is_understood {
            return Err("This link has an option that ptxfix does not know, or a value that it cannot take.");
        }
        Ok(text.map(|text| Self { text, name: None, options }))
    }
}

fn set(options: &mut Options, key: &str, value: &str) -> Option<()> {
    let word = || StrDeserializer::<serde::de::value::Error>::new(value);
    let rules = || value.split([',', ' ']).filter(|rule| !rule.is_empty()).map(str::to_owned).collect();
    match key {
        "language" => options.language = Some(Deserialize::deserialize(word()).ok()?),
        "libdevice" => options.libdevice = Deserialize::deserialize(word()).ok()?,
        "llvm" => options.llvm = Some(value.parse().ok()?),
        "cuda" => options.cuda = Some(value.parse().ok()?),
        "arch" => options.arch = Some(value.parse().ok()?),
        "skip" => options.skip = rules(),
        "allow" => options.allow = rules(),
        "minimal" => options.minimal = value != "false",
        "relocatable" => options.relocatable = value != "false",
        "retarget" => options.retarget = value != "false",
        _ => return None,
    }
    Some(())
}
