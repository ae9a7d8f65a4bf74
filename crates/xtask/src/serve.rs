//! Serves `dist/` on loopback.

use std::fs::File;
use std::path::{Component, Path};

use anyhow::{Result, anyhow};
use tiny_http::{Header, Response, Server};

pub fn serve(port: u16) -> Result<()> {
    let server = Server::http(("127.0.0.1", port))
        .map_err(|error| anyhow!("cannot listen on port {port}: {error}; choose another with --port"))?;
    println!("ptxfix is at http://{}/", server.server_addr());
    for request in server.incoming_requests() {
        let name = request.url().split('?').next().unwrap_or_default().trim_start_matches('/');
        let name = Path::new(if name.is_empty() { "index.html" } else { name });
        let is_inside = name.components().all(|part| matches!(part, Component::Normal(_)));
        let file = Some(Path::new("dist").join(name))
            .filter(|path| is_inside && path.is_file())
            .and_then(|path| File::open(path).ok());
        let kind =
            Header::from_bytes("Content-Type", mime_guess::from_path(name).first_or_octet_stream().as_ref());
        // A browser that has gone away needs no answer.
        let _ = match (file, kind) {
            (Some(file), Ok(kind)) => request.respond(Response::from_file(file).with_header(kind)),
            _ => request.respond(Response::empty(404)),
        };
    }
    Ok(())
}
