// Keeps a Dataface or dbt-charts page from reloading itself.

// Closes the live-reload stream: any new file in the project, such as a screenshot, would reload the page mid-read.
export function stopLiveReload() {
  window.EventSource = class extends EventSource {
    constructor(url, options) {
      super(url, options);
      if (url !== "/__livereload") return;
      this.close();
      queueMicrotask(() => this.dispatchEvent(new Event("error")));
    }
  };
}
