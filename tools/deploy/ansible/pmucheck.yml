# Runs pmucheck on every host and collects the reports, leaving nothing behind.
#
#   ansible-playbook -i INVENTORY pmucheck.yml -e pmucheck_x86_64=STATIC_BINARY -e pmucheck_aarch64=STATIC_BINARY
#
# Optional: pmucheck_reports (a local folder), pmucheck_arguments, pmucheck_tmp (where /tmp is noexec).
- name: Check the performance counters of each host
  hosts: all
  gather_facts: false
  # Hosts that are down stay in the play, so that it can list them at the end.
  ignore_unreachable: true
  vars:
    caller: "{{ lookup('env', 'PWD') }}"
    reports: "{{ [caller, pmucheck_reports | default('pmucheck-reports')] | path_join }}"
    report: "{{ reports }}/{{ inventory_hostname }}.json"
    binary: "{{ [caller, lookup('vars', 'pmucheck_' + ansible_facts.architecture)] | path_join }}"
  tasks:
    - name: Make the folder of reports
      ansible.builtin.file: {path: "{{ reports }}", state: directory}
      delegate_to: localhost
      become: false
      run_once: true

    - name: Set the last report aside, so that it cannot speak for a host that is now down
      ansible.builtin.command: {argv: [mv, "{{ report }}", "{{ report }}.previous"], removes: "{{ report }}"}
      delegate_to: localhost
      become: false

    - name: Collect a report
      block:
        - name: Find the architecture
          ansible.builtin.setup: {gather_subset: ["!all", "!min", platform]}
          register: contact

        - name: Make a private folder
          ansible.builtin.tempfile: {state: directory, prefix: pmucheck., path: "{{ pmucheck_tmp | default(omit) }}"}
          register: scratch
          when: contact is reachable

        - name: Run pmucheck
          when: scratch.path is defined
          block:
            - name: Copy the binary
              ansible.builtin.copy: {src: "{{ binary }}", dest: "{{ scratch.path }}/pmucheck", mode: "0700"}

            - name: Probe the host
              ansible.builtin.command:
                cmd: "./pmucheck -o json:report.json {{ pmucheck_arguments | default('') }}"
                chdir: "{{ scratch.path }}"
              register: run
              changed_when: false
              # 1 and 3 are verdicts, which `pmucheck fleet` judges.
              failed_when: run.rc not in [0, 1, 3]

            - name: Fetch the report
              ansible.builtin.fetch: {src: "{{ scratch.path }}/report.json", dest: "{{ report }}", flat: true}
          always:
            - name: Remove the private folder
              ansible.builtin.file: {path: "{{ scratch.path }}", state: absent}
      rescue:
        - name: Note the failure
          ansible.builtin.set_fact: {pmucheck_failed: true}

    - name: Note the outcome
      ansible.builtin.set_fact:
        pmucheck_outcome: "{{ 'collected' if report is file else 'failed' if pmucheck_failed is defined else 'unreachable' }}"

    - name: List the hosts that gave no report
      ansible.builtin.copy:
        dest: "{{ reports }}/{{ item }}.txt"
        content: "{% for host in ansible_play_hosts_all if hostvars[host].pmucheck_outcome == item %}{{ host }}\n{% endfor %}"
      loop: [unreachable, failed]
      delegate_to: localhost
      become: false
      run_once: true

    - name: Fail for each host that gave no report
      ansible.builtin.fail: {msg: "no report: {{ pmucheck_outcome }}"}
      when: pmucheck_outcome != 'collected'
