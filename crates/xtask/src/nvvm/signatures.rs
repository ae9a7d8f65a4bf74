//! The types of the `llvm.nvvm.*` intrinsics, from LLVM's own descriptions.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::process::{Run, command};

#[derive(Clone)]
pub struct Intrinsic {
    result: String,
    /// Each type, with the constant that it has to be, if it has to be one.
    parameters: Vec<(String, Option<i64>)>,
    pub is_overloaded: bool,
}

impl Intrinsic {
    /// A module that calls it, and keeps the result. LLVM corrects the suffix of an overloaded name itself.
    pub fn caller(&self, name: &str) -> String {
        let (result, mut types, mut own, mut arguments) = (&self.result, Vec::new(), Vec::new(), Vec::new());
        for (index, (of, constant)) in self.parameters.iter().enumerate() {
            types.push(of.clone());
            own.extend(constant.is_none().then(|| format!("{of} %a{index}")));
            arguments.push(constant.map_or(format!("{of} %a{index}"), |value| format!("{of} {value}")));
        }
        let [types, own, arguments] = [types, own, arguments].map(|list| list.join(", "));
        let name = format!("{name}{}", if self.is_overloaded { ".p0" } else { "" });
        let (assignment, returned) = if result == "void" { ("", "") } else { ("%r = ", "%r") };
        format!(
            "declare {result} @llvm.nvvm.{name}({types})\ndefine {result} @f({own}) {{\n\
             {assignment}call {result} @llvm.nvvm.{name}({arguments})\nret {result} {returned}\n}}\n"
        )
    }
}

/// What releases before 14 had. libdevice and older front ends still call these.
pub fn retired() -> impl Iterator<Item = (String, Intrinsic)> {
    const ROWS: [(&str, &str, &[&str]); 9] = [
        ("abs.i brev32 clz.i popc.i", "i32", &["i32"]),
        ("abs.ll brev64", "i64", &["i64"]),
        ("clz.ll popc.ll", "i32", &["i64"]),
        ("max.i max.ui min.i min.ui", "i32", &["i32", "i32"]),
        ("max.ll max.ull min.ll min.ull", "i64", &["i64", "i64"]),
        ("max.s max.us min.s min.us", "i16", &["i16", "i16"]),
        ("h2f", "float", &["i16"]),
        ("atomic.load.add.f32.*", "float", &["float*", "float"]),
        ("atomic.load.add.f64.*", "double", &["double*", "double"]),
    ];
    ROWS.into_iter().flat_map(|(names, result, parameters)| {
        names.split(' ').map(move |name| {
            let parameters = parameters.iter().map(|&of| (of.to_owned(), None)).collect();
            let intrinsic =
                Intrinsic { result: result.to_owned(), parameters, is_overloaded: name.ends_with(".*") };
            (name.trim_end_matches(".*").to_owned(), intrinsic)
        })
    })
}

/// Each intrinsic of a release, by what follows `llvm.nvvm.`.
pub fn of(release: u32) -> Result<Vec<(String, Intrinsic)>> {
    let headers = format!("/usr/include/llvm-{release}");
    let dump =
        command(&format!("llvm-tblgen-{release} --dump-json -I {headers} {headers}/llvm/IR/Intrinsics.td"))
            .read()
            .with_context(|| format!("cannot read the intrinsics of LLVM {release}"))?;
    let records = Records(serde_json::from_str(&dump)?);
    let all = records.0["!instanceof"]["Intrinsic"].as_array().context("no intrinsics")?;
    let named = all.iter().filter_map(|id| {
        let (id, record) = (id.as_str()?, &records.0[id.as_str()?]);
        let derived = id.strip_prefix("int_nvvm_")?.replace('_', ".");
        let given = record["LLVMName"].as_str().and_then(|name| name.strip_prefix("llvm.nvvm."));
        Some((given.map_or(derived, str::to_owned), records.intrinsic(record)))
    });
    Ok(named.collect())
}

struct Records(Value);

impl Records {
    fn get(&self, reference: &Value) -> &Value {
        &self.0[reference["def"].as_str().unwrap_or_default()]
    }

    fn list<'a>(&'a self, record: &'a Value, field: &str) -> impl Iterator<Item = &'a Value> {
        record[field].as_array().into_iter().flatten().map(|reference| self.get(reference))
    }

    fn intrinsic(&self, record: &Value) -> Intrinsic {
        let all = || self.list(record, "RetTypes").chain(self.list(record, "ParamTypes"));
        let overloaded = Vec::from_iter(all().filter(|of| kind(of).ends_with("Any")));
        let spelled = |of: &Value| match of["Number"].as_u64().or(of["OverloadIndex"].as_u64()) {
            Some(index) if kind(of) == "OtherVT" => self.spelled(overloaded[index as usize]),
            _ => self.spelled(of),
        };
        let results = Vec::from_iter(self.list(record, "RetTypes").map(spelled));
        // A range has a property of its own, which holds its least value.
        let constant = |index: usize| {
            let own = || self.list(record, "IntrProperties").filter(move |found| found["ArgNo"] == index + 1);
            let is_constant = own().any(|found| found["!superclasses"].to_string().contains("\"ImmArg\""));
            is_constant.then(|| own().find_map(|found| found["Lower"].as_i64()).unwrap_or(0))
        };
        Intrinsic {
            result: match &results[..] {
                [] => "void".to_owned(),
                [only] => only.clone(),
                several => format!("{{ {} }}", several.join(", ")),
            },
            parameters: self
                .list(record, "ParamTypes")
                .enumerate()
                .map(|(at, of)| (spelled(of), constant(at)))
                .collect(),
            is_overloaded: !overloaded.is_empty(),
        }
    }

    /// An overloaded type stands as its plainest instance. Every release reads typed pointers.
    fn spelled(&self, of: &Value) -> String {
        match kind(of) {
            "iPTR" | "iPTRAny" | "pAny" => {
                let space = of["AddrSpace"]
                    .as_u64()
                    .or(of["Sig"][1].as_u64().filter(|_| kind(of) == "iPTR"))
                    .unwrap_or(0);
                let pointee = Some(self.get(&of["ElTy"])).filter(|found| !found.is_null());
                format!(
                    "{} addrspace({space})*",
                    pointee.map_or("i8".to_owned(), |found| self.spelled(found))
                )
            }
            name => value_type(name),
        }
    }
}

fn kind(of: &Value) -> &str {
    of["VT"]["def"].as_str().unwrap_or_default()
}

fn value_type(name: &str) -> String {
    match name {
        "f16" => "half".to_owned(),
        "bf16" => "bfloat".to_owned(),
        "f32" | "fAny" => "float".to_owned(),
        "f64" => "double".to_owned(),
        "iAny" | "OtherVT" => "i32".to_owned(),
        _ => {
            match name.strip_prefix('v').and_then(|rest| Some(rest.split_at(rest.find(char::is_alphabetic)?)))
            {
                Some((lanes, element)) => format!("<{lanes} x {}>", value_type(element)),
                None => name.to_owned(),
            }
        }
    }
}
