// The content security policy allows no inline style, and no page's text is kept in the browser's storage.
Object.assign(htmx.config, { allowEval: false, allowScriptTags: false, includeIndicatorStyles: false, historyCacheSize: 0 });
