const data = JSON.parse(document.getElementById("data").textContent);
for (const text of [data.verdict, data.coverage, ...data.findings.map((finding) => finding.message)])
    document.body.appendChild(document.createElement("p")).textContent = text;
