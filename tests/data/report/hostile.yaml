# Markup, quotes, formulas and control bytes wherever a suite or a program can put them.
name: "=1+1 <img src=x onerror=alert(1)> \"'&"
tests:
  - name: "=cmd|'/c',\"</script><script>alert(2)</script> ]]> {{data}} \\"
    command:
      - sh
      - -c
      - |
        printf '1 -1\n2 -2\n'
        printf '</pre><!-- <img src=x onerror=alert(3)> \033[31m \001 \000 \377 \357\277\276\n' >&2
    metrics:
      "@<b>\"m": {regex: '^(?<size>\d+) (?<value>\S+)$', unit: '+<i>"u'}
    expect: [{metric: "@<b>\"m", min: 0}]
  - name: "-\e[2J\r\n\t<img src=x onerror=alert(4)>"
    command: [sh, -c, 'printf "=A1,\"<svg onload=alert(5)>\033]0;x\007\n" >&2; exit 1']
