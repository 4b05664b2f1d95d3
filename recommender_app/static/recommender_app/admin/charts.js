// Draws each canvas[data-chart] from the screen's data, in the colours of the admin's theme.
(() => {
  "use strict";
  const data = JSON.parse(document.getElementById("kijk-data")?.textContent ?? "null");
  const locale = document.documentElement.lang;
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  const percentFormat = { style: "percent", minimumFractionDigits: 0, maximumFractionDigits: 1 };
  const column = (name) => data.map((row) => row[name]);

  const series = (label, values, name, more) => ({
    label,
    data: values,
    borderColor: colour(name),
    backgroundColor: colour(name),
    borderWidth: 2,
    pointRadius: values.filter((value) => value).length > 3 ? 0 : 3,
    ...more,
  });

  const byDay = (datasets, scales) => ({
    type: "line",
    data: { labels: column("date"), datasets },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: {
        x: { grid: { display: false }, ticks: { maxTicksLimit: 7, maxRotation: 0 } },
        y: { beginAtZero: true, ticks: { precision: 0 } },
        ...scales,
      },
    },
  });

  const byStrategy = (canvas, datasets, plugins = []) => {
    canvas.parentElement.style.height = `${70 + 32 * data.length}px`;
    return {
      type: "bar",
      data: { labels: column("name"), datasets },
      plugins,
      options: {
        indexAxis: "y",
        plugins: { legend: { display: datasets.length > 1 } },
        scales: {
          x: { grace: "8%", ticks: { format: percentFormat, maxTicksLimit: 6, maxRotation: 0 } },
          y: { grid: { display: false }, ticks: { autoSkip: false } },
        },
      },
    };
  };

  const intervals = {
    id: "intervals",
    afterDatasetsDraw({ ctx, scales }) {
      ctx.fillStyle = colour("body-fg");
      data.forEach(({ hit }, row) => {
        if (!hit) return;
        const [low, high] = [hit.low, hit.high].map((value) => scales.x.getPixelForValue(value));
        const y = scales.y.getPixelForValue(row);
        ctx.fillRect(low, y - 0.5, high - low, 1);
        for (const x of [low, high]) ctx.fillRect(x - 0.5, y - 4, 1, 8);
      });
    },
  };

  // The trail first, then tips, then the most read, each only where its title has room.
  const titles = {
    id: "titles",
    afterDatasetsDraw(chart) {
      const { ctx } = chart;
      const dots = chart.getDatasetMeta(0).data;
      const rank = (page) => page.steps.length * 1e12 + page.isTip * 1e11 + page.sessions;
      const taken = [];
      ctx.textAlign = "left";
      ctx.textBaseline = "middle";
      ctx.lineWidth = 3;
      ctx.strokeStyle = colour("darkened-bg");
      ctx.fillStyle = colour("body-fg");
      for (const index of [...data.keys()].sort((a, b) => rank(data[b]) - rank(data[a]))) {
        const [page, dot] = [data[index], dots[index]];
        const title = page.title.length > 26 ? `${page.title.slice(0, 25)}…` : page.title;
        const text = page.steps.length ? `${page.steps.join(", ")}. ${title}` : title;
        ctx.font = `${page.steps.length || page.isTip ? "bold " : ""}11px ${Chart.defaults.font.family}`;
        const width = ctx.measureText(text).width;
        const x = Math.max(0, Math.min(dot.x - width / 2, chart.width - width));
        const y = dot.y + dot.options.radius + 8;
        const collides = (other) => x < other.end + 8 && other.x < x + width + 8 && Math.abs(y - other.y) < 16;
        if (taken.length >= 60 || taken.some(collides)) continue;
        taken.push({ x, y, end: x + width });
        ctx.strokeText(text, x, y);
        ctx.fillText(text, x, y);
      }
    },
  };

  function interestColours() {
    // By rank, since a few pages hold nearly all initial interest.
    const levels = column("interest").sort((a, b) => a - b);
    return data.map(({ interest }) => {
      const place = (levels.indexOf(interest) + levels.lastIndexOf(interest) + 1) / levels.length - 1;
      const end = colour(place < 0 ? "kijk-first" : "kijk-second");
      return `color-mix(in srgb, ${end} ${Math.round(Math.abs(place) * 100)}%, #aaa)`;
    });
  }

  const charts = {
    traffic: ({ dataset }) =>
      byDay([
        series(dataset.sessions, data.map((day) => day.sessions - day.imported), "kijk-first"),
        series(dataset.boxes, column("boxes"), "kijk-good"),
        ...(dataset.imported ? [series(dataset.imported, column("imported"), "kijk-second", { borderDash: [4, 3] })] : []),
      ]),

    clicks: ({ dataset }) =>
      byDay(
        [
          series(dataset.rate, data.map((day) => (day.boxes ? day.clicks / day.boxes : null)), "kijk-second", { yAxisID: "rate" }),
          series(dataset.clicks, column("clicks"), "kijk-first", { type: "bar" }),
        ],
        { rate: { position: "right", min: 0, suggestedMax: 0.01, grid: { display: false }, ticks: { format: percentFormat } } },
      ),

    hits: (canvas) => byStrategy(canvas, [series(canvas.ariaLabel, data.map((row) => row.hit?.value), "kijk-first")], [intervals]),

    acceptance: (canvas) =>
      byStrategy(canvas, [
        series(canvas.dataset.fair, data.map((row) => row.acceptance.at(-1)?.value), "kijk-first"),
        series(canvas.dataset.published, data.map((row) => row.acceptance_as_published.at(-1)?.value), "kijk-second"),
      ]),

    map(canvas) {
      const most = Math.max(1, ...column("sessions"));
      const radii = data.map((page) => (page.isTip ? 10 : 4 + 9 * Math.sqrt(page.sessions / most)));
      const walked = data.flatMap((page) => page.steps.map((step) => ({ x: page.x, y: page.y, step })));
      const pages = {
        data,
        backgroundColor: interestColours(),
        borderColor: data.map((page) => colour(page.steps.length || page.isTip ? "body-fg" : "darkened-bg")),
        pointRadius: radii,
        pointHoverRadius: radii.map((radius) => radius + 2),
        pointStyle: data.map((page) => (page.isTip ? "rectRot" : "circle")),
      };
      const line = { showLine: true, pointRadius: 0, pointHitRadius: 0, pointHoverRadius: 0, borderWidth: 1.5 };
      const trail = { ...line, data: walked.sort((a, b) => a.step - b.step), borderColor: colour("body-quiet-color") };
      const pageAt = (hits) => data[hits.find((hit) => hit.datasetIndex === 0)?.index];
      const label = ({ raw }) => `${raw.title} · ${canvas.dataset.visits}: ${raw.sessions.toLocaleString(locale)}`;
      return {
        type: "scatter",
        data: { datasets: [pages, trail] },
        plugins: [titles],
        options: {
          layout: { padding: 24 },
          scales: { x: { display: false, bounds: "data" }, y: { display: false, bounds: "data" } },
          plugins: {
            legend: { display: false },
            tooltip: { filter: (item) => item.datasetIndex === 0, callbacks: { title: () => "", label } },
          },
          onHover: (event, hits) => (canvas.style.cursor = pageAt(hits) ? "pointer" : ""),
          onClick: (event, hits) => pageAt(hits) && location.assign(pageAt(hits).href),
        },
      };
    },
  };

  function draw() {
    const defaults = { color: colour("body-quiet-color"), borderColor: colour("hairline-color"), locale };
    Object.assign(Chart.defaults, defaults, { animation: false, maintainAspectRatio: false });
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    Chart.defaults.plugins.legend.labels.boxWidth = 12;
    for (const canvas of document.querySelectorAll("canvas[data-chart]")) {
      Chart.getChart(canvas)?.destroy();
      new Chart(canvas, charts[canvas.dataset.chart](canvas));
    }
  }

  draw();
  new MutationObserver(draw).observe(document.documentElement, { attributeFilter: ["data-theme"] });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
})();
