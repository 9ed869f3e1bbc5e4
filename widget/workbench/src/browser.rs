//! What the views need from the page around them.

use leptos::prelude::*;
use token_bucket_player::Frames;
pub use token_bucket_player::controls::effect;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// `Host` in `www/workbench/host.ts`, which documents each method.
    #[derive(Clone)]
    pub type Host;

    #[wasm_bindgen(method)]
    pub fn changed(this: &Host, link: Option<String>);
    #[wasm_bindgen(method, setter = isHeavy)]
    pub fn set_is_heavy(this: &Host, is_heavy: bool);
    #[wasm_bindgen(method)]
    pub fn address(this: &Host, link: &str) -> Option<String>;
    #[wasm_bindgen(method)]
    pub fn download(this: &Host, name: &str, text: &str);
    #[wasm_bindgen(method)]
    pub fn focus(this: &Host, id: &str);
    #[wasm_bindgen(method, js_name = showLine)]
    pub fn show_line(this: &Host, id: &str, line: u32);

    #[wasm_bindgen(method, js_name = caretLine)]
    pub fn caret_line(this: &Host, id: &str) -> u32;

    #[wasm_bindgen(method, js_name = sortFiles)]
    pub fn sort_files(this: &Host, files: &js_sys::Array, are_all_configs: bool, listener: &JsValue);

    #[wasm_bindgen(method, js_name = holdStill)]
    pub fn hold_still(this: &Host);
    #[wasm_bindgen(method)]
    pub fn remember(this: &Host, name: &str, text: Option<&str>);
    #[wasm_bindgen(method)]
    pub fn recall(this: &Host, name: &str) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    pub fn frames(this: &Host) -> Frames;
    #[wasm_bindgen(method)]
    pub fn embed(this: &Host, link: Option<String>);

    #[wasm_bindgen(method)]
    pub fn start(this: &Host, worker: &str, name: &str, job: &[u8], file: &JsValue, listener: &JsValue) -> u32;
    #[wasm_bindgen(method)]
    pub fn cancel(this: &Host, ticket: u32);
    #[wasm_bindgen(method)]
    pub fn release(this: &Host, ticket: u32);
}

/// The host, as components hold it.
#[derive(Clone, Copy)]
pub struct Browser {
    host: StoredValue<Host, LocalStorage>,
    /// Fires when the user asks to try again after a worker has failed.
    pub retries: Trigger,
}

impl Browser {
    pub fn new(host: Host) -> Self {
        Self { host: StoredValue::new_local(host), retries: Trigger::new() }
    }

    pub fn from_context() -> Self {
        expect_context()
    }

    pub fn host(self) -> Host {
        self.host.get_value()
    }
}
