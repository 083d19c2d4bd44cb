#include "probes/host/platform.h"

#include <cstdlib>

#include "probes/host/files.h"
#include "reports/text_utils.h"

namespace pmucheck {

FirmwareIdentity read_firmware_identity() {
  const auto read = [](const char* name) {
    return read_host_file(std::string("/sys/class/dmi/id/") + name).value_or("");
  };
  FirmwareIdentity firmware{read("sys_vendor")};
  if (firmware.vendor.empty()) return firmware;
  firmware.product = read("product_name");
  firmware.bios_version = read("bios_version");
  firmware.has_azure_asset_tag = read("chassis_asset_tag") == "7783-7084-3265-9085-8269-3286-77";
  return firmware;
}

void apply_firmware_identity(Host& host, const FirmwareIdentity& firmware) {
  const auto& [vendor, product, bios_version, has_azure_asset_tag] = firmware;
  std::string_view implied;
  if (vendor == "Amazon EC2") {
    host.cloud = "AWS";
    host.instance_type = product;
    if (!contains(product, ".metal")) implied = "KVM";
  } else if (vendor == "Xen") {
    implied = "Xen";
    if (contains(bios_version, "amazon")) host.cloud = "AWS";
  } else if (product == "Google Compute Engine") {
    host.cloud = "Google Cloud";
    implied = "KVM";
  } else if (vendor == "Microsoft Corporation" && product == "Virtual Machine") {
    implied = "Hyper-V";
    if (has_azure_asset_tag) host.cloud = "Azure";
  } else if (vendor.starts_with("VMware")) {
    implied = "VMware";
  } else if (vendor.starts_with("Parallels")) {
    host.hypervisor = "Parallels";
  } else if (product == "VirtualBox") {
    host.hypervisor = "VirtualBox";
  } else if (vendor == "QEMU") {
    implied = product.starts_with("KVM") ? "KVM" : "QEMU";
  }
  // On x86, CPUID has the last word on whether there is a hypervisor at all.
  if (host.hypervisor == "unknown" || (host.hypervisor.empty() && host.arch != "x86_64")) {
    if (!implied.empty()) host.hypervisor = implied;
  }
  if (contains(lower_case(host.kernel), "microsoft-standard")) host.hypervisor = "WSL2";
}

std::string container_runtime() {
  if (getenv("KUBERNETES_SERVICE_HOST") != nullptr) return "kubernetes";
  if (host_file_exists("/run/.containerenv")) return "podman";
  if (host_file_exists("/.dockerenv")) return "docker";
  return read_host_file("/run/systemd/container", 32).value_or("");
}

}  // namespace pmucheck
